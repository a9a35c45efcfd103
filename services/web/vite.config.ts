import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { defineConfig, type Plugin } from 'vite';

/** Puts a gzipped copy beside each script and style sheet, so that the gateway compresses nothing at run time. */
const precompress: Plugin = {
  name: 'precompress',
  writeBundle({ dir = 'dist' }) {
    const assets = join(dir, 'assets');
    for (const name of readdirSync(assets).filter((name) => /\.(js|css)$/.test(name))) {
      writeFileSync(join(assets, `${name}.gz`), gzipSync(readFileSync(join(assets, name)), { level: 9 }));
    }
  },
};

const gateway = process.env.LINEAL_SERVER ?? 'http://127.0.0.1:4800';

export default defineConfig({
  plugins: [precompress],
  // Relative, so that a proxy may publish the app under any path.
  base: './',
  // The gateway replaces this with a fresh nonce in every page that it serves.
  html: { cspNonce: '__NONCE__' },
  build: {
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // ELK is one 1.5 MB file, loaded by its worker alone.
    chunkSizeWarningLimit: 2000,
    rolldownOptions: {
      input: ['index.html', 'graphiql.html'],
      // "use client" in React libraries means nothing to an app with no server rendering.
      onLog: (level, log, report) => (log.code === 'MODULE_LEVEL_DIRECTIVE' ? undefined : report(level, log)),
    },
  },
  server: { proxy: { '/graphql': gateway, '/export/': gateway, '/auth/': gateway } },
});
