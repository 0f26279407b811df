// Copies IndexedDB databases to and from JSON, laid out as in Playwright's storage state.

/**
 * @typedef {{keyPath?: string, keyPathArray?: string[]}} Keyed
 * @typedef {Keyed & {name: string, multiEntry: boolean, unique: boolean}} SavedIndex
 * @typedef {{key?: unknown, keyEncoded?: unknown, value?: unknown, valueEncoded?: unknown}} SavedRecord
 * @typedef {Keyed & {name: string, autoIncrement: boolean, records: SavedRecord[], indexes: SavedIndex[]}} SavedStore
 * @typedef {{name: string, version: number, stores: SavedStore[]}} SavedDatabase
 * @typedef {{name: string, why: string}} Failure
 */

/** How many records are read at once. A cache of gigabytes is given up after its first few. */
const BATCH_RECORDS = 50;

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

/** @type {(path: string | string[] | null) => Keyed} */
const savedKeyPath = (path) => (Array.isArray(path) ? { keyPathArray: path } : { keyPath: path ?? undefined });

/** @type {(maxBytes: number) => string} */
const tooLarge = (maxBytes) => `the databases of an origin may have ${maxBytes >> 20} MB in all`;

/**
 * @param {'key' | 'value'} field
 * @param {unknown} value
 * @returns {Promise<SavedRecord>}
 */
async function recordPart(field, value) {
  if (value !== null && fitsJSON(value)) return { [field]: value };
  return { [`${field}Encoded`]: await encodeValue(value, new Map()) };
}

/**
 * @param {IDBDatabase} database
 * @param {string} name
 * @param {(record: SavedRecord) => void} count throws when the database is too large
 * @returns {Promise<SavedStore>}
 */
async function exportStore(database, name, count) {
  const openStore = () => database.transaction(name).objectStore(name);
  const layout = openStore();
  const indexes = [...layout.indexNames].map((indexName) => {
    const { keyPath, multiEntry, unique } = layout.index(indexName);
    return { name: indexName, ...savedKeyPath(keyPath), multiEntry, unique };
  });
  const records = [];
  /** @type {IDBKeyRange | null} */
  let unread = null;
  do {
    const store = openStore();
    /** @type {[IDBValidKey[], unknown[]]} */
    const [keys, values] = await Promise.all([
      resultOf(store.getAllKeys(unread, BATCH_RECORDS)), resultOf(store.getAll(unread, BATCH_RECORDS)),
    ]);
    for (const [i, value] of values.entries()) {
      const key = layout.keyPath === null ? await recordPart('key', keys[i]) : {};
      const record = { ...key, ...await recordPart('value', value) };
      count(record);
      records.push(record);
    }
    unread = keys.length < BATCH_RECORDS ? null : IDBKeyRange.lowerBound(keys.at(-1), true);
  } while (unread);
  return { name, autoIncrement: layout.autoIncrement, ...savedKeyPath(layout.keyPath), records, indexes };
}

/**
 * @param {string} name
 * @param {number} maxBytes
 */
async function exportDatabase(name, maxBytes) {
  let size = 0;
  const count = (/** @type {SavedRecord} */ record) => {
    size += new TextEncoder().encode(JSON.stringify(record)).length;
    if (size > maxBytes) throw new CopyError(tooLarge(maxBytes));
  };
  const opening = indexedDB.open(name);
  opening.onupgradeneeded = () => opening.transaction?.abort(); // it was deleted meanwhile, and must not be made again
  const connection = await resultOf(opening);
  try {
    const stores = [];
    for (const store of connection.objectStoreNames) stores.push(await exportStore(connection, store, count));
    return { database: { name, version: connection.version, stores }, size };
  } finally {
    connection.close();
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
      exported.push(await exportDatabase(name, maxBytes));
    } catch (error) {
      failures.push(failureOf(name, error));
    }
  }
  const databases = [];
  let total = 0;
  for (const { database, size } of exported.sort((a, b) => a.size - b.size)) {
    total += size;
    if (total <= maxBytes) databases.push(database);
    else failures.push({ name: database.name, why: tooLarge(maxBytes) });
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
      for (const index of indexes ?? []) {
        store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? '', index);
      }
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

/**
 * Runs an export or an import, unless the tab has gone to another origin since it was chosen.
 * @param {(argument: any) => Promise<unknown>} work
 * @param {string} input the origin and the argument, as JSON
 */
async function runOn(work, input) {
  const [expected, argument] = JSON.parse(input);
  if (origin !== expected) throw new Error('another origin');
  return JSON.stringify(await work(argument));
}
