// What Moonshot's schema validator refuses at its strict level.

const RESERVED_NAMES = ['required', 'anyOf', '$ref', '$defs', 'additionalProperties'];

type Schema = Record<string, unknown>;

export function schemaFault(root: Schema): string | undefined {
  return root.type === 'object' ? faultIn(root) : 'the root must have type "object"';
}

function faultIn(node: unknown): string | undefined {
  if (typeof node !== 'object' || node === null) return 'a subschema must be an object';
  const schema = node as Schema;
  const children = [
    ...Object.values(schema.properties ?? {}),
    ...Object.values(schema.$defs ?? {}),
    ...[schema.anyOf ?? []].flat(),
    ...(schema.items === undefined ? [] : [schema.items]),
  ];
  return ownFault(schema) ?? children.map(faultIn).find(Boolean);
}

function ownFault(schema: Schema): string | undefined {
  const names = Object.keys(schema.properties ?? {});
  if (schema.prefixItems || Array.isArray(schema.items)) return 'tuples are not supported';
  if (Array.isArray(schema.enum)) {
    if (!schema.type) return 'an enum needs a type';
    if (schema.enum.length === 0) return 'an enum cannot be empty';
    if (schema.type === 'string' && schema.enum.includes(null)) return 'null is not a string';
  }
  if (schema.type && (schema.anyOf || schema.$ref)) return 'type cannot stand beside anyOf or $ref';
  if (schema.$ref && !String(schema.$ref).startsWith('#/$defs/')) return 'a $ref must start with #/$defs/';
  if (schema.anyOf && schema.default === null) return 'default cannot stand beside anyOf';
  if (Array.isArray(schema.required) && schema.required.some((name) => !names.includes(name))) {
    return 'a required name is missing from properties';
  }
  if (names.some((name) => RESERVED_NAMES.includes(name))) return 'a property has a reserved name';
}
