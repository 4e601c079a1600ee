/**
 * Starts one tool, which is the only program that this process is allowed to run. It leads the
 * process group of the tool and of all that the tool starts.
 */
const CANNOT_START = 126;

const [program, ...args] = Deno.args;
try {
  const { status } = new Deno.Command(program, { args, stdin: "null" }).spawn();
  Deno.exit((await status).code);
} catch (error) {
  console.error((error as Error).message);
  Deno.exit(CANNOT_START);
}
