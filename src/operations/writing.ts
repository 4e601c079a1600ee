/** The tools that write a file outright. They are offered only when writing is on. */
import { z } from "zod";
import { ServiceError } from "../errors.ts";
import type { Writer } from "../patches/direct.ts";
import { callAs, fields, onRepository, type Operation, operation } from "./operation.ts";
import { fileText as text } from "./patches.ts";

const path = fields.name.min(1).describe("Inside the repository, or relative to it");
/** It becomes part of a file's name. */
const word = z.string().min(1).max(200).regex(/^(?!\.\.?$)[^/\\]*$/, "It cannot be a path");
const size = z.int().describe("The characters written, or the bytes of a copy");
/** Most readers of front matter would take an unquoted `no` or `1:30` for something other than text. */
const YAML_STYLE = { lineWidth: 0, compat: "yaml-1.1" } as const;

interface Context extends Writer {
  /** Writes text, and returns its size. */
  writeText(path: string, text: string): number;
  /** Puts YAML front matter before a text, with the date and the tenant. */
  withFrontMatter(keys: Record<string, unknown>, text: string): string;
}

function writeTool<Input extends z.ZodRawShape, Output extends z.ZodRawShape>(
  name: string,
  summary: string,
  input: Input,
  output: () => Output,
  use: (input: z.output<z.ZodObject<Input>>, context: Context) => z.output<z.ZodObject<Output>>,
): Operation {
  const common = onRepository({
    tenant_id: z.string().max(64).default("default").describe(
      "It must be the server's tenant, if that has one",
    ),
  });
  return operation({
    summary,
    input: z.object(input).extend(common.shape) as z.ZodObject,
    output: () =>
      z.object({ status: z.literal("success"), tenant_id: z.string(), ...output() }) as z.ZodType,
    tool: { name, sets: ["default", "agent"], changesState: true, writesFiles: "only" },
    async run(values, call) {
      const { repo_path, tenant_id: named } = values as z.output<typeof common>;
      if (named !== "default" && call.tenant !== "default" && named !== call.tenant) {
        throw new ServiceError(
          "forbidden",
          `This server writes for the tenant ${call.tenant}, not for ${named}`,
        );
      }
      const { tenant: tenant_id } = named === "default"
        ? call
        : callAs(call.service, named, "tenant_id");
      const [{ withWriter }, { stringify }] = await Promise.all([
        import("../patches/direct.ts"),
        import("yaml"),
      ]);
      const created = new Date().toISOString().slice(0, 10);
      const result = await withWriter(
        call,
        repo_path,
        (writer) =>
          use(values as z.output<z.ZodObject<Input>>, {
            ...writer,
            writeText(path, text) {
              writer.write(path, text);
              return text.length - (text.match(/[\u{10000}-\u{10FFFF}]/gu)?.length ?? 0);
            },
            withFrontMatter: (keys, text) =>
              `---\n${stringify({ ...keys, created, tenant_id }, YAML_STYLE)}---\n\n${text}`,
          }),
      );
      return { status: "success", tenant_id, ...result };
    },
  });
}

export const writingOperations: Operation[] = [
  writeTool(
    "write_file",
    "Create or overwrite a file, as UTF-8",
    { file_path: path, content: text },
    () => ({ file_path: z.string(), size }),
    ({ file_path, content }, { writeText }) => ({ file_path, size: writeText(file_path, content) }),
  ),
  writeTool(
    "update_file",
    "Overwrite a file that exists, as UTF-8",
    {
      file_path: path,
      content: text,
      backup: z.boolean().default(true).describe("Keep the old content in <file_path>.backup"),
    },
    () => ({ file_path: z.string(), backup_path: z.string().nullable(), size }),
    ({ file_path, content, backup }, { read, write, writeText }) => {
      const old = read(file_path);
      const backup_path = backup ? `${file_path}.backup` : null;
      if (backup_path) write(backup_path, old);
      return { file_path, backup_path, size: writeText(file_path, content) };
    },
  ),
  writeTool(
    "create_document",
    "Write a document with YAML front matter",
    {
      file_path: path,
      title: fields.name,
      content: text,
      frontmatter: z.record(z.string(), z.unknown()).nullish().describe("Further keys"),
    },
    () => ({ file_path: z.string(), title: z.string(), size }),
    ({ file_path, title, content, frontmatter }, { writeText, withFrontMatter }) => ({
      file_path,
      title,
      size: writeText(file_path, withFrontMatter({ ...frontmatter, title }, content)),
    }),
  ),
  writeTool(
    "create_directory",
    "Create a folder, unless it exists",
    { dir_path: path },
    () => ({ dir_path: z.string() }),
    ({ dir_path }, { makeFolder }) => (makeFolder(dir_path), { dir_path }),
  ),
  writeTool(
    "save_spec",
    "Write a specification in specs/<spec_type>/, as <spec_name>_<version>.md",
    {
      spec_name: word,
      spec_content: text,
      version: word.default("v1"),
      spec_type: word.default("design"),
    },
    () => ({
      file_path: z.string(),
      spec_name: z.string(),
      version: z.string(),
      spec_type: z.string(),
      size,
    }),
    ({ spec_name, spec_content, version, spec_type }, { writeText, withFrontMatter }) => {
      const keys = { spec_name, version, spec_type };
      const file_path = `specs/${spec_type}/${spec_name}_${version}.md`;
      return {
        file_path,
        ...keys,
        size: writeText(file_path, withFrontMatter(keys, spec_content)),
      };
    },
  ),
  writeTool(
    "sync_from_project",
    "Copy a file within the repository",
    { source_path: path, target_path: path },
    () => ({ source_path: z.string(), target_path: z.string(), size }),
    ({ source_path, target_path }, { read, write }) => {
      const source = read(source_path);
      write(target_path, source);
      return { source_path, target_path, size: source.bytes.length };
    },
  ),
];
