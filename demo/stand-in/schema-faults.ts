// What Moonshot's schema validator refuses, or would have to discard, at its strictest level.

const RESERVED_NAMES = ['required', 'anyOf', '$ref', '$defs', 'additionalProperties'];
const KEYWORDS_BY_TYPE: Record<string, string[]> = {
  object: ['properties', 'required', 'additionalProperties'],
  array: ['items', 'minItems', 'maxItems'],
  string: ['enum', 'default', 'pattern', 'minLength', 'maxLength'],
  number: ['enum', 'default', 'minimum', 'maximum'],
  integer: ['enum', 'default', 'minimum', 'maximum'],
  boolean: ['enum', 'default'],
  null: ['enum', 'default'],
};
const RANGES = [
  ['minimum', 'maximum'],
  ['minLength', 'maxLength'],
  ['minItems', 'maxItems'],
] as const;

type Schema = Record<string, unknown>;

export function schemaFault({ $defs = {}, $id: _, ...root }: Schema): string | undefined {
  if (root.type !== 'object') return 'the root must have type "object"';
  if (new Blob([JSON.stringify({ ...root, $defs })]).size > 120_000) return 'the schema is too large';
  const definitions = $defs as Schema;
  const references = ['#', ...Object.keys(definitions).map((name) => `#/$defs/${name}`)];
  return [root, ...Object.values(definitions)].map((node) => faultIn(node, references, 0)).find(Boolean);
}

function faultIn(node: unknown, references: string[], depth: number): string | undefined {
  if (typeof node !== 'object' || node === null || Array.isArray(node))
    return 'a subschema must be an object';
  if (depth > 30) return 'the schema is too deep';
  const schema = node as Schema;
  const { $ref, anyOf = [], items, additionalProperties: others } = schema;
  if ($ref !== undefined && !references.includes($ref as string))
    return 'a $ref must name an entry of #/$defs/';
  const alongside = [anyOf, typeof others === 'boolean' ? undefined : others].flat();
  return [
    keywordFault(schema) ?? valueFault(schema) ?? propertiesFault(schema),
    ...Object.values(schema.properties ?? {}).map((child) => faultIn(child, references, depth + 1)),
    ...[items, ...alongside].map((child) =>
      child === undefined ? child : faultIn(child, references, depth),
    ),
  ].find(Boolean);
}

function keywordFault(schema: Schema): string | undefined {
  const types = [schema.type ?? []].flat() as string[];
  if (types.some((type) => !KEYWORDS_BY_TYPE[type])) return 'invalid type';
  if (schema.prefixItems || Array.isArray(schema.items)) return 'tuples are not supported';
  if (schema.enum && types.length === 0) return 'an enum needs a type';
  const alone = ['$ref', 'anyOf'].find((keyword) => keyword in schema);
  const byType = types.length === 1 ? (KEYWORDS_BY_TYPE[types.join()] ?? []) : [];
  const allowed = ['description', 'title', ...(alone ? [alone] : ['type', ...byType])];
  const stray = Object.keys(schema).find((keyword) => !allowed.includes(keyword));
  if (stray) return `${stray} is not supported beside ${alone ?? (types.join() || 'no type')}`;
}

function valueFault(schema: Schema): string | undefined {
  const { anyOf, enum: values, type } = schema;
  const isList = (value: unknown, most: number) =>
    Array.isArray(value) && value.length > 0 && value.length <= most;
  if (anyOf !== undefined && !isList(anyOf, 500)) return 'anyOf must have 1-500 items';
  if (values !== undefined && !isList(values, 1000)) return 'an enum must have 1-1000 items';
  const given = [...((values ?? []) as unknown[]), ...('default' in schema ? [schema.default] : [])];
  if (given.some((value) => !matches(value, String(type)))) return `a value does not match the type ${type}`;
  for (const text of ['description', 'title', 'pattern']) {
    if (text in schema && typeof schema[text] !== 'string') return `${text} must be a string`;
  }
  for (const [lower, upper] of RANGES) {
    const kind = lower === 'minimum' ? 'number' : 'integer';
    if ([lower, upper].some((key) => key in schema && !matches(schema[key], kind))) return 'invalid bound';
    if (Number(schema[lower]) > Number(schema[upper])) return `${lower} is above ${upper}`;
  }
}

function propertiesFault({ properties = {}, required = [] }: Schema): string | undefined {
  const names = Object.keys(properties as Schema);
  if (names.some((name) => RESERVED_NAMES.includes(name))) return 'a property has a reserved name';
  if (!Array.isArray(required) || new Set(required).size < required.length) return 'invalid required';
  if (required.some((name) => !names.includes(name))) return 'a required name is missing from properties';
}

function matches(value: unknown, type: string): boolean {
  if (type === 'integer') return Number.isSafeInteger(value);
  if (type === 'number')
    return Number.isSafeInteger(value) || (typeof value === 'number' && /^-?\d+\.\d+$/.test(String(value)));
  return type === (value === null ? 'null' : typeof value);
}
