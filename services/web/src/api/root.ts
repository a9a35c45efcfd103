/** A proxy may publish lineal under a path such as `/lineal`. Every page lies directly under it, which gives it away. */
export const root = () => location.pathname.slice(0, location.pathname.lastIndexOf('/')).replace(/^\/+/, '/');

/** Where this browser finds one of the gateway's paths. */
export const at = (path: string) => root() + path;
