// Moonshot's validator takes a subset of JSON Schema. Arguments are still checked against the original.
import { isRecord } from '../is-record.ts';

type Schema = Record<string, unknown>;

const RESERVED_PROPERTIES = ['required', 'anyOf', '$ref', '$defs', 'additionalProperties'];
const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
const ANNOTATIONS = ['description', 'title', '$defs'];

/** Rewrites what the API would refuse where that keeps the meaning, and throws with the path elsewhere. */
export function toKimiSchema(original: Schema): Schema {
  const { definitions, ...root } = original;
  if (root.type !== 'object') throw fault('parameters', 'must have type "object"');
  if (isRecord(definitions)) root.$defs = { ...definitions, ...(root.$defs as Schema) };
  if (root.anyOf || root.$ref)
    throw fault('parameters', 'must be one object, with no anyOf or $ref beside it');

  const isRecursive = JSON.stringify(root).includes('"$ref":"#"');
  if (isRecursive) {
    const { $defs, ...itself } = root;
    root.$defs = { ...($defs as Schema), root: itself };
  }
  return rewrite(root, 'parameters', isRecord(root.$defs) ? root.$defs : {});
}

/** Why a tool's parameters cannot be made fit for Moonshot, or nothing if they can. */
export function schemaProblem(parameters: Schema): string | undefined {
  try {
    toKimiSchema(parameters);
  } catch (error) {
    return (error as Error).message;
  }
}

function fault(path: string, problem: string): Error {
  return new Error(`Moonshot would refuse its schema: ${path} ${problem}.`);
}

function rewrite(node: unknown, path: string, defs: Schema): Schema {
  if (node === true) return {};
  if (!isRecord(node)) throw fault(path, 'must be a schema, such as { type = "string" }');
  const { $schema: _dialect, ...schema } = node;
  // It adds nothing that the model needs, and is refused beside a nullable type.
  if (schema.default === null) delete schema.default;

  const unknownType = [schema.type ?? []].flat().find((type) => !TYPES.includes(type as string));
  if (unknownType) throw fault(path, `has type "${unknownType}": use one of ${TYPES.join(', ')}`);
  rewriteReference(schema, path, defs);
  rewriteTuple(schema, path);
  rewriteEnum(schema, path);
  rewriteUnion(schema, path);
  rewriteProperties(schema, path);

  const child = (value: unknown, name: string) => rewrite(value, `${path}.${name}`, defs);
  for (const [key, value] of Object.entries(schema)) {
    if ((key === 'properties' || key === '$defs') && isRecord(value)) {
      const children = Object.entries(value).map(([name, item]) => [name, child(item, `${key}.${name}`)]);
      schema[key] = Object.fromEntries(children);
    } else if (['anyOf', 'oneOf', 'allOf'].includes(key) && Array.isArray(value)) {
      schema[key] = value.map((item, position) => child(item, `${key}.${position}`));
    } else if (key === 'items' || (key === 'additionalProperties' && isRecord(value))) {
      schema[key] = child(value, key);
    }
  }
  return schema;
}

function rewriteReference(schema: Schema, path: string, defs: Schema): void {
  if (schema.$ref === undefined) return;
  const reference = String(schema.$ref === '#' ? '#/$defs/root' : schema.$ref);
  const name = /^#\/(?:\$defs|definitions)\/([^/]+)$/.exec(reference)?.[1] ?? '';
  const target = defs[name];
  if (!isRecord(target)) throw fault(path, 'has a $ref that must point to an entry of #/$defs/');
  if (schema.type !== undefined && schema.type !== target.type) {
    throw fault(path, 'has a type beside its $ref: move it into the definition');
  }
  schema.$ref = `#/$defs/${name}`;
  delete schema.type;
}

/** A tuple whose places are all alike is an array of a certain length. */
function rewriteTuple(schema: Schema, path: string): void {
  const places = schema.prefixItems ?? schema.items;
  if (!Array.isArray(places)) return;
  const rest = schema.prefixItems ? schema.items : schema.additionalItems;
  const kinds = new Set([...places, ...(isRecord(rest) ? [rest] : [])].map((item) => JSON.stringify(item)));
  if (kinds.size !== 1) throw fault(path, 'is a tuple of mixed types: use an object with named fields');
  if (!rest) schema.maxItems ??= places.length;
  schema.items = places[0];
  delete schema.prefixItems;
  delete schema.additionalItems;
}

/** An enum needs one type, so values of several types become a union. */
function rewriteEnum(schema: Schema, path: string): void {
  if (schema.enum === undefined) return;
  if (!Array.isArray(schema.enum) || schema.enum.length === 0) throw fault(path, 'needs values in its enum');
  const declared = [schema.type ?? []].flat();
  const typeOf = (value: unknown) => {
    if (value === null) return 'null';
    if (typeof value === 'object') throw fault(path, 'has an object or a list in its enum: use plain values');
    return Number.isInteger(value) && declared.includes('integer') ? 'integer' : typeof value;
  };
  const branches = [...Map.groupBy(schema.enum, typeOf)]
    .filter(([type]) => declared.length === 0 || declared.includes(type))
    .map(([type, values]) => (type === 'null' ? { type } : { type, enum: values }));
  if (branches.length === 0) throw fault(path, 'has no value of its own type in its enum');
  delete schema.enum;
  delete schema.type;
  Object.assign(schema, branches.length === 1 ? branches[0] : { anyOf: branches });
}

/** What stands beside `anyOf` holds for each branch, so it can move into them. */
function rewriteUnion(schema: Schema, path: string): void {
  if (!Array.isArray(schema.anyOf) || schema.type === undefined) return;
  const common = Object.entries(schema).filter(([key]) => key !== 'anyOf' && !ANNOTATIONS.includes(key));
  schema.anyOf = schema.anyOf.map((branch: Schema) => {
    const clash = common.find(
      ([key, value]) => key in branch && JSON.stringify(branch[key]) !== JSON.stringify(value),
    );
    if (clash)
      throw fault(path, `has "${clash[0]}" both beside anyOf and in it: keep it in the branches only`);
    return { ...Object.fromEntries(common), ...branch };
  });
  for (const [key] of common) delete schema[key];
}

function rewriteProperties(schema: Schema, path: string): void {
  const properties = isRecord(schema.properties) ? schema.properties : {};
  const reserved = RESERVED_PROPERTIES.find((name) => Object.hasOwn(properties, name));
  if (reserved) throw fault(`${path}.properties.${reserved}`, 'has a reserved name: rename it');
  if (schema.required === undefined) return;
  if (!Array.isArray(schema.required))
    throw fault(`${path}.required`, 'must be a list of names, beside properties');

  const missing = schema.required.filter((name) => !Object.hasOwn(properties, name));
  if (missing.length > 0 && schema.additionalProperties === false) {
    throw fault(`${path}.required`, `names "${missing[0]}", which is not in properties: add or remove it`);
  }
  const anyValue = schema.additionalProperties ?? {};
  schema.properties = { ...properties, ...Object.fromEntries(missing.map((name) => [name, anyValue])) };
  if (schema.required.length === 0) delete schema.required;
}
