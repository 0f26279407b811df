// Writes the values that JSON cannot hold in the tagged form of Playwright's storage state, and reads them back.

/** A reason of ours that a database was not copied. Those of the browser may quote a stored value. */
class CopyError extends Error {}

/** @type {Record<string, any>} */
const TYPED_ARRAYS = {
  i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array,
  ui32: Uint32Array, f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array,
};
/** The values that JSON cannot write. @type {Map<string, unknown>} */
const SPECIAL_VALUES = new Map([
  ['undefined', undefined], ['null', null], ['NaN', NaN], ['Infinity', Infinity], ['-Infinity', -Infinity], ['-0', -0],
]);

/** @type {(bytes: Uint8Array) => string} */
const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
/** @type {(text: string) => ArrayBuffer} */
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer;
/** @type {(value: unknown) => boolean} */
const isPlainObject = (value) => Object.prototype.toString.call(value) === '[object Object]';

/**
 * Whether JSON keeps a value as it is.
 * @param {any} value
 * @param {Set<unknown>} seen
 * @returns {boolean}
 */
function fitsJSON(value, seen = new Set()) {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return true;
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  if (seen.has(value) || !Array.isArray(value) && !isPlainObject(value)) return false;
  seen.add(value);
  return (Array.isArray(value) ? [...value] : Object.values(value)).every((part) => fitsJSON(part, seen));
}

/**
 * Blobs and keys are additions of ours, which Playwright reads as plain objects.
 * @param {any} value
 * @param {Map<unknown, number>} numbers of the containers written so far, from 1
 * @returns {Promise<unknown>}
 */
async function encodeValue(value, numbers) {
  const special = [...SPECIAL_VALUES].find(([, known]) => Object.is(known, value));
  if (special) return { v: special[0] };
  if (typeof value === 'bigint') return { bi: String(value) };
  if (typeof value !== 'object') return value;
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (value instanceof Error) return { e: { n: value.name, m: value.message, s: value.stack ?? '' } };
  if (value instanceof ArrayBuffer) return { ab: { b: toBase64(new Uint8Array(value)) } };
  const kind = Object.keys(TYPED_ARRAYS).find((name) => value instanceof TYPED_ARRAYS[name]);
  if (kind) return { ta: { b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)), k: kind } };
  if (value instanceof Blob) {
    const name = value instanceof File ? value.name : undefined;
    return { blob: { b: toBase64(new Uint8Array(await value.arrayBuffer())), type: value.type, name } };
  }
  if (value[Symbol.toStringTag] === 'CryptoKey') {
    if (!value.extractable) throw new CopyError('it holds a key that cannot leave its browser');
    const jwk = await crypto.subtle.exportKey('jwk', value);
    return { cryptoKey: { jwk, algorithm: await encodeValue(value.algorithm, new Map()), usages: value.usages } };
  }
  return encodeContainer(value, numbers);
}

/**
 * Writes a container as a list of its tag and its parts. Keys and values take turns.
 * @param {any} value
 * @param {Map<unknown, number>} numbers
 */
async function encodeContainer(value, numbers) {
  if (numbers.has(value)) return { ref: numbers.get(value) };
  numbers.set(value, numbers.size + 1);
  let parts;
  if (Array.isArray(value)) parts = ['a', ...value];
  else if (value instanceof Set) parts = ['s', ...value];
  else if (value instanceof Map) parts = ['m', ...[...value].flat()];
  else if (isPlainObject(value)) parts = ['o', ...Object.entries(value).flat()];
  else throw new CopyError('it holds a kind of value that cannot be copied');
  const encoded = [];
  for (const part of parts) encoded.push(await encodeValue(part, numbers));
  return encoded;
}

/**
 * @param {any} tagged
 * @param {Map<number, unknown>} containers by their numbers
 * @returns {Promise<any>}
 */
async function decodeValue(tagged, containers) {
  if (typeof tagged !== 'object' || tagged === null) return tagged;
  if (Array.isArray(tagged)) return decodeContainer(tagged, containers);
  if ('ref' in tagged) return containers.get(tagged.ref);
  if ('v' in tagged) return SPECIAL_VALUES.get(tagged.v);
  if ('bi' in tagged) return BigInt(tagged.bi);
  if ('d' in tagged) return new Date(tagged.d ?? NaN);
  if ('u' in tagged) return tagged.u;
  if ('r' in tagged) return new RegExp(tagged.r.p, tagged.r.f);
  if ('e' in tagged) return Object.assign(new Error(tagged.e.m), { name: tagged.e.n, stack: tagged.e.s });
  if ('ab' in tagged) return fromBase64(tagged.ab.b);
  if ('ta' in tagged) return new TYPED_ARRAYS[tagged.ta.k](fromBase64(tagged.ta.b));
  if ('blob' in tagged) {
    const { b, type, name } = tagged.blob;
    return name === undefined ? new Blob([fromBase64(b)], { type }) : new File([fromBase64(b)], name, { type });
  }
  if ('cryptoKey' in tagged) {
    const { jwk, algorithm, usages } = tagged.cryptoKey;
    return crypto.subtle.importKey('jwk', jwk, await decodeValue(algorithm, new Map()), true, usages);
  }
  // Older releases of Playwright write a container as an object, with its number.
  if ('a' in tagged) return decodeContainer(['a', ...tagged.a], containers, tagged.id);
  if (!('o' in tagged)) throw new CopyError('it holds a value in a form that is not known');
  const parts = tagged.o.flatMap((/** @type {{k: string, v: unknown}} */ { k, v }) => [k, v]);
  return decodeContainer(['o', ...parts], containers, tagged.id);
}

/**
 * @param {any[]} tagged a container's tag and its parts
 * @param {Map<number, unknown>} containers
 * @param {number} number by which a later part refers to it
 */
async function decodeContainer([tag, ...encoded], containers, number = containers.size + 1) {
  /** @type {Record<string, any>} */
  const empties = { a: [], o: {}, s: new Set(), m: new Map() };
  if (!Object.hasOwn(empties, tag)) throw new CopyError('it holds a value in a form that is not known');
  const container = empties[tag];
  containers.set(number, container);
  const parts = [];
  for (const part of encoded) parts.push(await decodeValue(part, containers));
  const inPairs = tag === 'o' || tag === 'm';
  for (let i = 0; i < parts.length; i += inPairs ? 2 : 1) {
    const [first, value] = [parts[i], parts[i + 1]];
    if (tag === 'a') container.push(first);
    else if (tag === 's') container.add(first);
    else if (tag === 'm') container.set(first, value);
    else Object.defineProperty(container, first, { value, enumerable: true, writable: true, configurable: true });
  }
  return container;
}
