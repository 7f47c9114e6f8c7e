// Fills dist/ with the extension's bundle, the server, and the licences of what is in them.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import process from "node:process";

import { build } from "esbuild";

function writeNotices(inputs) {
  const folders = inputs.map((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0]);
  const notices = [...new Set(folders.filter(Boolean))].sort().map((folder) => {
    const { name, version } = JSON.parse(fs.readFileSync(path.join(folder, "package.json")));
    const licence = fs.readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    if (!licence) {
      throw new Error(`${name} has no licence file`);
    }
    return `== ${name} ${version} ==\n\n${fs.readFileSync(path.join(folder, licence), "utf8")}`;
  });
  const preface = "The Python packages have their licences in server/libs/*.dist-info.\n";
  fs.writeFileSync("dist/THIRD-PARTY-NOTICES.txt", [preface, ...notices].join("\n"));
}

function findPython() {
  const check = ["-c", "import pip, tomllib"];
  const names = process.env.PYTHON ? [process.env.PYTHON] : ["python3", "python", "py"];
  const python = names.find((name) => spawnSync(name, check).status === 0);
  if (!python) {
    throw new Error("The build needs Python 3.11 or later with pip, on PATH or in $PYTHON");
  }
  return python;
}

fs.rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  external: ["vscode"],
  platform: "node",
  target: "node20",
  minify: true,
  keepNames: true,
  metafile: true,
});
writeNotices(Object.keys(metafile.inputs));
fs.copyFileSync("../LICENSE", "LICENSE");
const bundling = spawnSync(findPython(), ["-B", "scripts/bundle_server.py"], { stdio: "inherit" });
process.exitCode = bundling.status ?? 1;
