// The parts of the libraries in vendor/ that the page uses, by their names in the import map.

declare module "preact" {
  export type VNode = { readonly type: unknown };
  export function h(type: unknown, props: object | null, ...children: unknown[]): VNode;
  export function render(node: VNode, parent: Element): void;
}

declare module "preact/hooks" {
  type Effect = () => void | (() => void);
  export function useState<T>(initial: T): [T, (next: T | ((previous: T) => T)) => void];
  export function useRef<T>(initial: T): { current: T };
  export function useMemo<T>(make: () => T, inputs: unknown[]): T;
  export function useEffect(effect: Effect, inputs?: unknown[]): void;
  export function useLayoutEffect(effect: Effect, inputs?: unknown[]): void;
}

declare module "htm" {
  const htm: {
    bind<Node>(h: (...parts: never[]) => Node): (strings: TemplateStringsArray, ...values: unknown[]) => Node;
  };
  export default htm;
}

declare module "d3-force" {
  type Force = { strength(strength: number): Force };
  type Simulation = { force(name: string, force: Force): Simulation; stop(): Simulation; tick(count: number): void };
  export function forceSimulation(nodes: { x: number; y: number }[]): Simulation;
  export function forceLink(links: { source: object; target: object }[]): { distance(length: number): Force };
  export function forceManyBody(): Force;
  export function forceCollide(radius: number): Force;
  export function forceX(): Force;
  export function forceY(): Force;
}
