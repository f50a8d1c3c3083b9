import { onnx } from 'onnx-proto';

const { DataType } = onnx.TensorProto;
const { AttributeType } = onnx.AttributeProto;

const elementTypes = {
  float32: { code: DataType.FLOAT, bytes: 4 },
  float16: { code: DataType.FLOAT16, bytes: 2 },
  int8: { code: DataType.INT8, bytes: 1 },
  uint8: { code: DataType.UINT8, bytes: 1 },
  int32: { code: DataType.INT32, bytes: 4 },
  int64: { code: DataType.INT64, bytes: 8 },
};
export type ElementType = keyof typeof elementTypes;
export type FloatType = 'float32' | 'float16';

/** The name of a tensor in the graph. */
export type Value = string;
type Attributes = Record<string, number | number[] | string | { float: number }>;

export const weightsFile = 'weights.bin';

// Windows maps files in steps of 64 KiB, and ONNX Runtime copies a tensor that it cannot map.
const alignment = 65_536;
const microsoft = 'com.microsoft';

/** Collects an ONNX graph. Large tensors are only given a place in the weights file, to be filled in later. */
export class Graph {
  private weightsSize = 0;
  private readonly nodes: onnx.INodeProto[] = [];
  private readonly initializers: onnx.ITensorProto[] = [];
  private readonly inputs = new Map<string, onnx.IValueInfoProto>();
  private readonly outputs: onnx.IValueInfoProto[] = [];
  private readonly sharedValues = new Map<string, Value>();
  /** Of inputs, constants and whatever is in fp16. */
  private readonly types = new Map<Value, ElementType>();

  /** Declares an input, unless it is declared already. */
  input(name: string, type: ElementType, shape: (number | string)[]): Value {
    const dim = shape.map((size) => (typeof size === 'string' ? { dimParam: size } : { dimValue: size }));
    this.inputs.set(name, {
      name,
      type: { tensorType: { elemType: elementTypes[type].code, shape: { dim } } },
    });
    this.types.set(name, type);
    return name;
  }

  output(name: string, value: Value, type: ElementType = 'float32'): Value {
    this.nodes.push({ opType: 'Identity', input: [value], output: [name] });
    this.outputs.push({ name, type: { tensorType: { elemType: elementTypes[type].code } } });
    return name;
  }

  /**
   * `ms.` before an operator's name means ONNX Runtime's own domain. If the first input is in fp16, so is the result, and
   * float32 constants and inputs beside it are converted.
   */
  op(operator: string, input: Value[], attributes: Attributes = {}): Value {
    if (this.floatTypeOf(input[0]!) === 'float32') return this.node(operator, input, attributes);
    const halves = input.map((value) =>
      this.types.get(value) === 'float32' ? this.cast(value, 'float16') : value,
    );
    const result = this.node(operator, halves, attributes);
    this.types.set(result, 'float16');
    return result;
  }

  /** Cuts the last axis into pieces of these widths. */
  split(value: Value, widths: number[]): Value[] {
    if (widths.length === 1) return [value];
    const name = this.op('Split', [value, this.integers(...widths)], { axis: -1 });
    const pieces = widths.map((_, i) => `${name} ${i}`);
    this.nodes.at(-1)!.output = pieces;
    if (this.floatTypeOf(value) === 'float16') for (const piece of pieces) this.types.set(piece, 'float16');
    return pieces;
  }

  floatTypeOf(value: Value): FloatType {
    return this.types.get(value) === 'float16' ? 'float16' : 'float32';
  }

  cast(value: Value, type: FloatType): Value {
    if (this.floatTypeOf(value) === type) return value;
    return this.shared(`${type} of ${value}`, () => {
      const result = this.node('Cast', [value], { to: elementTypes[type].code });
      if (type === 'float16') this.types.set(result, type);
      return result;
    });
  }

  private node(operator: string, input: Value[], attributes: Attributes): Value {
    const opType = operator.replace(/^ms\./, '');
    const name = `${opType}${this.nodes.length}`;
    const attribute = Object.entries(attributes).map(([key, value]) => ({
      name: key,
      ...attributeOf(value),
    }));
    this.nodes.push({
      name,
      opType,
      domain: opType === operator ? '' : microsoft,
      input,
      output: [name],
      attribute,
    });
    return name;
  }

  /** Makes a value once, however often it is asked for. */
  shared(key: string, make: () => Value): Value {
    if (!this.sharedValues.has(key)) this.sharedValues.set(key, make());
    return this.sharedValues.get(key)!;
  }

  constant(type: ElementType, dims: number[], values: ArrayBufferView): Value {
    return this.initializer(type, dims, {
      rawData: new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
    });
  }

  vector(values: Float32Array): Value {
    return this.constant('float32', [values.length], values);
  }

  scalar(value: number): Value {
    return this.shared(`scalar ${value}`, () => this.constant('float32', [], Float32Array.of(value)));
  }

  integers(...values: number[]): Value {
    return this.shared(`integers ${values.join()}`, () =>
      this.constant('int64', [values.length], BigInt64Array.from(values, BigInt)),
    );
  }

  /**
   * The shape is declared as an input with a default, which hides it while the model loads. ONNX Runtime otherwise
   * compares every pair of partly known shapes in search of buffers to share, which takes seconds and finds none.
   */
  reshape(value: Value, ...shape: number[]): Value {
    const hidden = this.shared(`shape ${shape.join()}`, () => {
      const name = this.constant('int64', [shape.length], BigInt64Array.from(shape, BigInt));
      this.inputs.set(name, { name, type: { tensorType: { elemType: DataType.INT64 } } });
      return name;
    });
    return this.op('Reshape', [value, hidden]);
  }

  scale(value: Value, factor: number): Value {
    return factor === 1 ? value : this.op('Mul', [value, this.scalar(factor)]);
  }

  /** For each row, the step that puts its largest size at 127. It is never zero. */
  step(rows: Value): Value {
    const end = (operator: string, level: number) =>
      this.scale(this.op(operator, [rows, this.integers(-1)]), 1 / level);
    return this.op('Max', [end('ReduceMax', 127), end('ReduceMin', -127), this.scalar(1e-30)]);
  }

  byte(type: 'int8' | 'uint8', value: number): Value {
    return this.shared(`${type} ${value}`, () => this.constant(type, [], Uint8Array.of(value)));
  }

  /** To the nearest integer, plus `zero`. */
  round(value: Value, type: 'int8' | 'uint8', zero = 0): Value {
    return this.op('QuantizeLinear', [value, this.scalar(1), this.byte(type, zero)]);
  }

  /** Each row of `width` values, as the nearest number of its own `steps`, plus `zero`. */
  roundRows(rows: Value, width: number, steps: Value, type: 'int8' | 'uint8', zero = 0): Value {
    const zeros = this.op('Expand', [this.byte(type, zero), this.op('Shape', [steps])]);
    return this.op('QuantizeLinear', [rows, steps, zeros], { axis: -1, block_size: width });
  }

  reserve(type: ElementType, dims: number[]): { value: Value; offset: number; length: number } {
    const length = dims.reduce((a, b) => a * b, elementTypes[type].bytes);
    const offset = Math.ceil(this.weightsSize / alignment) * alignment;
    this.weightsSize = offset + length;
    const value = this.initializer(type, dims, {
      dataLocation: onnx.TensorProto.DataLocation.EXTERNAL,
      externalData: Object.entries({ location: weightsFile, offset, length }).map(([key, entry]) => ({
        key,
        value: String(entry),
      })),
    });
    return { value, offset, length };
  }

  encode(): Uint8Array {
    return onnx.ModelProto.encode({
      irVersion: 10,
      producerName: 'Assay',
      opsetImport: [
        { domain: '', version: 21 },
        { domain: microsoft, version: 1 },
      ],
      graph: {
        name: 'model',
        node: this.nodes,
        initializer: this.initializers,
        input: [...this.inputs.values()],
        output: this.outputs,
      },
    }).finish();
  }

  private initializer(type: ElementType, dims: number[], content: onnx.ITensorProto): Value {
    const name = `constant${this.initializers.length}`;
    this.initializers.push({ name, dims, dataType: elementTypes[type].code, ...content });
    this.types.set(name, type);
    return name;
  }
}

function attributeOf(value: Attributes[string]): onnx.IAttributeProto {
  if (Array.isArray(value)) return { type: AttributeType.INTS, ints: value };
  if (typeof value === 'number') return { type: AttributeType.INT, i: value };
  if (typeof value === 'string') return { type: AttributeType.STRING, s: Buffer.from(value) };
  return { type: AttributeType.FLOAT, f: value.float };
}
