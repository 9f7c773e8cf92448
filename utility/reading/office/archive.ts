import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { inflateRawSync } from 'node:zlib';
import { fromBufferPromise, type Entry } from 'yauzl';
import { codeOf } from '../../values.ts';
import { MAX_OFFICE_MEGABYTES, type OfficeFault } from './types.ts';
import { scanXml, Xml } from './xml.ts';

/** Ends the reading of a file, where any other error costs only its part. */
export class Refusal extends Error {
	readonly fault: OfficeFault;

	constructor(fault: OfficeFault) {
		super(fault);
		this.fault = fault;
	}
}

export interface Relation {
	/** The last word of its type, which the strict formats share. */
	type: string;
	/** As it is written, for a link. */
	target: string;
	/** The name of the part, unless it is outside the file. */
	part?: string;
}

/** The last record of a zip archive, which ends with the length of its comment. */
const END_RECORD_BYTES = 22;

/** Writers differ in case, slashes and escapes. */
const keyOf = (name: string): string => posix.join('/', unescape(name).replaceAll('\\', '/')).toLowerCase();

/** Scripts that serve a file often add a line or a whole page to it, which the library would refuse. */
function withoutTrailer(bytes: Buffer): Buffer {
	const end = bytes.lastIndexOf('PK\x05\x06') + END_RECORD_BYTES;
	return bytes.subarray(0, end + bytes.readUInt16LE(end - 2));
}

/** The parts of a file. Each is unpacked when it is read, so that pictures and caches cost nothing. */
export class Archive {
	/** The parts that were missing, or could be read only up to a point. */
	readonly damaged = new Set<string>();
	readonly #entries = new Map<string, { entry: Entry; packed: Buffer }>();
	#room = MAX_OFFICE_MEGABYTES * 1e6;

	static async open(bytes: Buffer): Promise<Archive> {
		const archive = new Archive();
		const zip = await fromBufferPromise(withoutTrailer(bytes), { decodeStrings: false, validateEntrySizes: false });
		for await (const entry of zip.eachEntry()) {
			if (entry.isEncrypted()) throw new Refusal('office_password');
			const header = await zip.readLocalFileHeaderPromise(entry, { minimal: true }).catch(() => undefined);
			if (!header) continue;
			const packed = bytes.subarray(header.fileDataStart, header.fileDataStart + entry.compressedSize);
			archive.#entries.set(keyOf(entry.fileNameRaw.toString()), { entry, packed });
		}
		return archive;
	}

	has(name: string): boolean {
		return this.#entries.has(keyOf(name));
	}

	/** Empty for a part that is damaged. It counts what comes out, since the sizes in a file can lie. */
	bytes(name: string): Buffer {
		let bytes: Buffer = Buffer.alloc(0);
		try {
			const { entry, packed } = this.#entries.get(keyOf(name))!;
			// One chunk of the right size is not copied.
			const chunkSize = Math.max(4096, Math.min(entry.uncompressedSize, this.#room) + 1);
			bytes = entry.isCompressed() ? inflateRawSync(packed, { chunkSize, maxOutputLength: this.#room + 1 }) : packed;
		} catch (error) {
			if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') throw new Refusal('office_expands');
			this.damaged.add(name);
		}
		this.#room -= bytes.length;
		if (this.#room < 0) throw new Refusal('office_expands');
		return bytes;
	}

	/** As `scanXml`, but it only ends early where the part is damaged. */
	*scan(name: string | undefined, names: readonly string[]): Generator<Xml> {
		if (name === undefined) return;
		const bytes = this.bytes(name);
		try {
			yield* scanXml(bytes, names);
		} catch {
			this.damaged.add(name);
		}
	}

	/** A small part, whole. It is empty without a name, or when it is damaged. */
	xml(name: string | undefined): Xml {
		return [...this.scan(name, [])][0] ?? new Xml('');
	}

	/** For a part that nothing refers to, and so need not be there. */
	optional(name: string): Xml {
		return this.xml(this.has(name) ? name : undefined);
	}

	part(name: string): Part {
		return new Part(this, name);
	}
}

/** A part of an Office Open XML file, with what it refers to. */
export class Part {
	readonly archive: Archive;
	readonly name: string;
	readonly #relations = new Map<string | undefined, Relation>();

	constructor(archive: Archive, name: string) {
		this.archive = archive;
		this.name = name;
		const { dir, base } = posix.parse(name);
		const list = posix.join(dir, '_rels', `${base}.rels`);
		for (const { attributes } of archive.scan(archive.has(list) ? list : undefined, ['Relationship'])) {
			const { Id, Type = '', Target: target, TargetMode } = attributes;
			if (target === undefined) continue;
			const part = TargetMode === 'External' ? undefined : posix.resolve('/', dir, target.replaceAll('\\', '/'));
			this.#relations.set(Id, { type: Type.slice(Type.lastIndexOf('/') + 1), target, part });
		}
	}

	relation(id: string | undefined): Relation | undefined {
		return this.#relations.get(id);
	}

	/** The name of the first related part of a type, or else the usual name if such a part is there. */
	related(type: string, usual?: string): string | undefined {
		const named = [...this.#relations.values()].find((relation) => relation.type === type)?.part;
		const beside = usual && posix.join(posix.dirname(this.name), usual);
		return named ?? (beside && this.archive.has(beside) ? beside : undefined);
	}

	/** For the types that some writers list whether or not they write the part. */
	present(type: string, usual?: string): string | undefined {
		const name = this.related(type, usual);
		return name && this.archive.has(name) ? name : undefined;
	}
}
