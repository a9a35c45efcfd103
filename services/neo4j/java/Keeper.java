import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Runs the stock Neo4j server for as long as somebody wants it.
 *
 * <p>The watch is kept inside the JVM because that needs nothing of the operating system: however its owner ends,
 * standard input closes. A server that many processes share watches a file that they keep touching instead.
 *
 * <p>Neo4j is called by reflection, so that this compiles before Neo4j has been fetched.
 *
 * <p>Arguments: HOME PORT PAGE_CACHE [HEARTBEAT_FILE LINGER_MILLISECONDS]
 */
public final class Keeper {
    /** Neo4j recovers from its log, so a stop that hangs may be cut short. */
    private static final long STOP_MILLISECONDS = 30_000;

    /** Held until the JVM ends. */
    private static FileLock lock;

    public static void main(String[] args) throws Exception {
        Path home = Path.of(args[0]);
        String port = args[1];
        String pageCache = args[2];
        background(() -> stopWhenUnwanted(args));

        // The server of a killed owner may still be on its way out.
        lock = FileChannel.open(home.resolve("jvm.lock"), CREATE, WRITE).lock();

        Path creating = home.resolve("creating");
        if (Files.exists(creating) || !Files.exists(home.resolve("data"))) {
            Files.writeString(creating, "");
            create(home);
        }
        Object server = Class.forName("org.neo4j.server.CommunityBootstrapper").getConstructor().newInstance();
        Class<?> bootstrapper = Class.forName("org.neo4j.server.Bootstrapper");
        int status = (int) server.getClass().getMethod("start", bootstrapper, String[].class).invoke(null, server, new String[] {
            "--home-dir=" + home,
            "--config-dir=" + home,
            "-c", "server.bolt.listen_address=127.0.0.1:" + port,
            "-c", "server.memory.pagecache.size=" + pageCache,
        });
        if (status != 0) {
            System.exit(status);
        }
        Files.deleteIfExists(creating);
        Files.writeString(home.resolve("ready"), port);
        awaitFailure(server);
        stop(1);
    }

    /**
     * A database that could not write, as on a full disk, refuses everything until it is started again, while its server
     * goes on running. Ending the server has its owner start another.
     */
    private static void awaitFailure(Object server) throws Exception {
        Object service = server.getClass().getMethod("getDatabaseManagementService").invoke(server);
        Object database = Class.forName("org.neo4j.dbms.api.DatabaseManagementService")
                .getMethod("database", String.class)
                .invoke(service, "neo4j");
        Class<?> api = Class.forName("org.neo4j.kernel.internal.GraphDatabaseAPI");
        if (!(boolean) api.getMethod("isAvailable", long.class).invoke(database, STOP_MILLISECONDS)) {
            return;
        }
        Class<?> type = Class.forName("org.neo4j.monitoring.DatabaseHealth");
        Object health = Class.forName("org.neo4j.common.DependencyResolver")
                .getMethod("resolveDependency", Class.class)
                .invoke(api.getMethod("getDependencyResolver").invoke(database), type);
        while ((boolean) type.getMethod("hasNoPanic").invoke(health)) {
            sleep(500);
        }
    }

    /** Sets the password here, where no process list shows it. A store that never came up holds nothing to keep. */
    private static void create(Path home) throws Exception {
        Class<?> files = Class.forName("org.neo4j.io.fs.FileUtils");
        files.getMethod("deleteDirectory", Path.class).invoke(null, home.resolve("data"));
        String password = Files.readString(home.resolve("password")).strip();
        Object context = Class.forName("org.neo4j.cli.ExecutionContext")
                .getConstructor(Path.class, Path.class)
                .newInstance(home, home);
        int status = (int) Class.forName("org.neo4j.cli.AdminTool")
                .getMethod("execute", context.getClass(), String[].class)
                .invoke(null, context, new String[] {"dbms", "set-initial-password", password});
        if (status != 0) {
            System.exit(status);
        }
    }

    private static void stopWhenUnwanted(String[] args) {
        try {
            if (args.length > 3) {
                awaitSilence(Path.of(args[3]), Long.parseLong(args[4]));
            } else {
                System.in.readAllBytes();
            }
        } catch (IOException gone) {
            // A broken pipe or a deleted folder says the same: nobody is left.
        }
        stop(0);
    }

    private static void stop(int status) {
        background(() -> {
            sleep(STOP_MILLISECONDS);
            Runtime.getRuntime().halt(1);
        });
        System.exit(status);
    }

    private static void awaitSilence(Path heartbeat, long linger) throws IOException {
        while (System.currentTimeMillis() - Files.getLastModifiedTime(heartbeat).toMillis() < linger) {
            sleep(500);
        }
    }

    private static void background(Runnable work) {
        Thread thread = new Thread(work, "lineal-keeper");
        thread.setDaemon(true);
        thread.start();
    }

    private static void sleep(long milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
