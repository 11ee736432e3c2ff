// Puts objects far away: each call to one takes this much longer.
import { exports } from 'cloudflare:workers';

type Method = (...args: unknown[]) => unknown;

export function distantApp(app: Required<Pick<ExportedHandler, 'fetch'>>, names: string[], ms: number) {
  let isMoved = false;
  return {
    fetch(request, env, ctx) {
      if (!isMoved) for (const name of names) moveAway(Reflect.get(exports, name), ms);
      isMoved = true;
      return app.fetch(request, env, ctx);
    },
  } satisfies ExportedHandler;
}

function moveAway(namespace: DurableObjectNamespace, ms: number): void {
  const near = namespace.getByName.bind(namespace);
  Reflect.set(namespace, 'getByName', (name: string) => {
    const stub = near(name) as unknown as Record<string, Method>;
    const get = (_: object, method: string): Method => {
      return (...args) => scheduler.wait(ms).then(() => stub[method]?.(...args));
    };
    return new Proxy({}, { get });
  });
}
