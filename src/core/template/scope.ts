/** The names that a template gives itself, with `set` and `for`, over those of the scope around them. */
export class Scope<T> {
  readonly own = new Map<string, T>();

  constructor(private readonly outer: (name: string) => T) {}

  get(name: string): T {
    return this.own.has(name) ? this.own.get(name)! : this.outer(name);
  }

  /** For one pass of a loop. As in Jinja, what is set in it does not outlast it. */
  inner(): Scope<T> {
    return new Scope((name) => this.get(name));
  }
}
