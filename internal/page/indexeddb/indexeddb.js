// Copies IndexedDB databases to and from JSON, laid out as in Playwright's storage state.

/**
 * @typedef {{keyPath?: string, keyPathArray?: string[]}} Keyed
 * @typedef {Keyed & {name: string, multiEntry: boolean, unique: boolean}} SavedIndex
 * @typedef {{key?: unknown, keyEncoded?: unknown, value?: unknown, valueEncoded?: unknown}} SavedRecord
 * @typedef {Keyed & {name: string, autoIncrement: boolean, records: SavedRecord[], indexes: SavedIndex[]}} SavedStore
 * @typedef {{name: string, version: number, stores: SavedStore[]}} SavedDatabase
 * @typedef {{name: string, why: string}} Failure
 */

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

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.addEventListener('success', () => resolve(request.result));
    request.addEventListener('error', () => reject(request.error));
    request.addEventListener('blocked', () => reject(new CopyError('a page has it open')));
  });
}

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
 * Writes a value in Playwright's tagged form. Maps, sets, blobs and keys are additions of ours.
 * @param {any} value
 * @param {Map<unknown, number>} ids of the containers written so far
 * @returns {Promise<unknown>}
 */
async function encodeValue(value, ids) {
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
    return { cryptoKey: { jwk, algorithm: await encodeValue(value.algorithm, ids), usages: value.usages } };
  }
  if (value instanceof Map) return { map: await encodeValue([...value], ids) };
  if (value instanceof Set) return { set: await encodeValue([...value], ids) };
  return encodeContainer(value, ids);
}

/**
 * @param {any} value
 * @param {Map<unknown, number>} ids
 */
async function encodeContainer(value, ids) {
  if (ids.has(value)) return { ref: ids.get(value) };
  const id = ids.size + 1;
  ids.set(value, id);
  const parts = [];
  if (Array.isArray(value)) {
    for (const item of value) parts.push(await encodeValue(item, ids));
    return { a: parts, id };
  }
  if (!isPlainObject(value)) throw new CopyError('it holds a kind of value that cannot be copied');
  for (const [k, part] of Object.entries(value)) parts.push({ k, v: await encodeValue(part, ids) });
  return { o: parts, id };
}

/**
 * @param {any} tagged
 * @param {Map<number, unknown>} containers by their ids
 * @returns {Promise<any>}
 */
async function decodeValue(tagged, containers) {
  if (typeof tagged !== 'object' || tagged === null) return tagged;
  if ('ref' in tagged) return containers.get(tagged.ref);
  if ('v' in tagged) return SPECIAL_VALUES.get(tagged.v);
  if ('bi' in tagged) return BigInt(tagged.bi);
  if ('d' in tagged) return new Date(tagged.d ?? NaN);
  if ('u' in tagged) return tagged.u;
  if ('r' in tagged) return new RegExp(tagged.r.p, tagged.r.f);
  if ('e' in tagged) return Object.assign(new Error(tagged.e.m), { name: tagged.e.n, stack: tagged.e.s });
  if ('ab' in tagged) return fromBase64(tagged.ab.b);
  if ('ta' in tagged) return new TYPED_ARRAYS[tagged.ta.k](fromBase64(tagged.ta.b));
  if ('map' in tagged) return new Map(await decodeValue(tagged.map, containers));
  if ('set' in tagged) return new Set(await decodeValue(tagged.set, containers));
  if ('blob' in tagged) {
    const { b, type, name } = tagged.blob;
    return name === undefined ? new Blob([fromBase64(b)], { type }) : new File([fromBase64(b)], name, { type });
  }
  if ('cryptoKey' in tagged) {
    const { jwk, algorithm, usages } = tagged.cryptoKey;
    return crypto.subtle.importKey('jwk', jwk, await decodeValue(algorithm, containers), true, usages);
  }
  return decodeContainer(tagged, containers);
}

/**
 * @param {any} tagged
 * @param {Map<number, unknown>} containers
 */
async function decodeContainer(tagged, containers) {
  if (!('a' in tagged || 'o' in tagged)) throw new CopyError('it holds a value in a form that is not known');
  const container = 'a' in tagged ? [] : {};
  containers.set(tagged.id, container);
  const entries = 'a' in tagged ? Object.entries(tagged.a).map(([k, v]) => ({ k, v })) : tagged.o;
  for (const { k, v } of entries) {
    const value = await decodeValue(v, containers);
    Object.defineProperty(container, k, { value, enumerable: true, writable: true, configurable: true });
  }
  return container;
}

/** @type {(path: string | string[] | null) => Keyed} */
const savedKeyPath = (path) => (Array.isArray(path) ? { keyPathArray: path } : { keyPath: path ?? undefined });

/**
 * @param {IDBDatabase} database
 * @param {string} name
 * @returns {Promise<SavedStore>}
 */
async function exportStore(database, name) {
  const store = database.transaction(name).objectStore(name);
  const indexes = [...store.indexNames].map((indexName) => {
    const { keyPath, multiEntry, unique } = store.index(indexName);
    return { name: indexName, ...savedKeyPath(keyPath), multiEntry, unique };
  });
  const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
  /** @type {(field: string, value: unknown) => Promise<SavedRecord>} */
  const part = async (field, value) => (
    value !== null && fitsJSON(value) ? { [field]: value } : { [`${field}Encoded`]: await encodeValue(value, new Map()) }
  );
  const records = [];
  for (const [i, value] of values.entries()) {
    const key = store.keyPath === null ? await part('key', keys[i]) : {};
    records.push({ ...key, ...await part('value', value) });
  }
  return { name, autoIncrement: store.autoIncrement, ...savedKeyPath(store.keyPath), records, indexes };
}

/**
 * @param {string} name
 * @returns {Promise<SavedDatabase>}
 */
async function exportDatabase(name) {
  const opening = indexedDB.open(name);
  opening.onupgradeneeded = () => opening.transaction?.abort(); // it was deleted meanwhile, and must not be made again
  const database = await resultOf(opening);
  try {
    const stores = [];
    for (const store of database.objectStoreNames) stores.push(await exportStore(database, store));
    return { name, version: database.version, stores };
  } finally {
    database.close();
  }
}

/** @type {(name: string, error: any) => Failure} */
const failureOf = (name, error) => (
  { name, why: error instanceof CopyError ? error.message : `the browser answered with ${error?.name ?? 'an error'}` }
);

/** @param {number} maxBytes */
async function exportDatabases(maxBytes) {
  const exported = [];
  const failures = [];
  for (const { name = '' } of await indexedDB.databases()) {
    try {
      const database = await exportDatabase(name);
      exported.push({ database, size: new Blob([JSON.stringify(database)]).size });
    } catch (error) {
      failures.push(failureOf(name, error));
    }
  }
  const databases = [];
  let total = 0;
  for (const { database, size } of exported.sort((a, b) => a.size - b.size)) {
    total += size;
    if (total <= maxBytes) databases.push(database);
    else failures.push({ name: database.name, why: `a site's databases may have ${maxBytes >> 20} MB in all` });
  }
  return { databases, failures };
}

/** @param {SavedDatabase} saved */
async function importDatabase(saved) {
  /** @type {(plain: unknown, tagged: unknown) => unknown} */
  const part = (plain, tagged) => (tagged === undefined ? plain : decodeValue(tagged, new Map()));
  // A transaction ends at the first wait for anything else, so the records are decoded before it begins.
  const stores = await Promise.all(saved.stores.map(async (store) => ({
    ...store,
    pairs: await Promise.all(store.records.map(async (record) => (
      [await part(record.key, record.keyEncoded), await part(record.value, record.valueEncoded)]
    ))),
  })));
  await resultOf(indexedDB.deleteDatabase(saved.name));
  const opening = indexedDB.open(saved.name, saved.version);
  opening.onupgradeneeded = () => {
    for (const { name, autoIncrement, keyPath, keyPathArray, indexes, pairs } of stores) {
      const store = opening.result.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
      for (const index of indexes ?? []) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? '', index);
      for (const [key, value] of pairs) store.put(value, /** @type {IDBValidKey | undefined} */ (key));
    }
  };
  (await resultOf(opening)).close();
}

/** @param {SavedDatabase[]} databases */
async function importDatabases(databases) {
  /** @type {Failure[]} */
  const failures = [];
  for (const saved of databases) {
    await importDatabase(saved).catch((error) => failures.push(failureOf(String(saved?.name), error)));
  }
  return { failures };
}
