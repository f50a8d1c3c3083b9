// The library has no types of its own. These are the parts that Assay uses.
declare module 'saxen' {
  type Decode = (text: string) => string;

  export class Parser {
    on(
      event: 'openTag',
      handler: (name: string, attributes: () => Record<string, string>, decode: Decode) => void,
    ): this;
    on(event: 'closeTag' | 'text', handler: (nameOrText: string) => void): this;
    parse(xml: string): void;
  }
}
