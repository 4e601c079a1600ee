/** What project files add to the sources that they compile. */
import { directoriesAbove, directoryOf, joinPath } from "../../paths.ts";
import type { ModuleFinder, Project } from "../language.ts";

const SHARED_FILES = ["Directory.Build.props", "Directory.Build.targets"];
const USING = /<Using\s+Include="([\w.;]+)"(?![^>]*\b(?:Alias|Static)=)/g;

/** A file belongs to the nearest `.csproj`, whose `<Using>` items are imports of all its files. */
export function projects(project: Project): ModuleFinder {
  const manifests = Map.groupBy(
    project.paths.filter((path) => path.endsWith(".csproj")),
    directoryOf,
  );
  const projectOf = (path: string) =>
    directoriesAbove(path).find((directory) => manifests.has(directory)) ?? "";
  const imports = new Map([...manifests].map(([directory, paths]) => {
    const shared = directoriesAbove(paths[0])
      .flatMap((above) => SHARED_FILES.map((name) => joinPath(above, name)));
    const text = [...paths, ...shared].map((path) => project.read(path) ?? "").join();
    return [directory, [...text.matchAll(USING)].flatMap(([, names]) => names.split(";"))];
  }));
  return {
    find: () => undefined,
    projectOf,
    projectImports: (path) => imports.get(projectOf(path)) ?? [],
  };
}
