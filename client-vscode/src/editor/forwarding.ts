// Asks the code's own language server about an identifier in a hunk.

import { setTimeout as sleep } from "node:timers/promises";

import {
  type CancellationToken,
  commands,
  Disposable,
  Hover,
  languages,
  type Location,
  type LocationLink,
  MarkdownString,
  Position,
  type TextDocument,
  Uri,
  workspace,
} from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";

import { isServed, SELECTOR } from "../documents";
import type { Commands } from "../protocol";
import type { Server } from "../server";

const PATIENCE_MS = 5000;
const HOVER_PATIENCE_MS = 15_000;
/** Opening a file activates its language's extension, and nothing tells when that is ready. */
const ACTIVATION_MS = 3000;
const RETRY_MS = 200;

const readyAt = new Map<string, number>();

type Question = [
  client: LanguageClient | undefined,
  document: TextDocument,
  position: Position,
  token: CancellationToken,
];

/** These are providers of their own, so VS Code shows our hover without waiting for theirs. */
export function forwardToSource(server: Server): Disposable {
  return Disposable.from(
    languages.registerHoverProvider(SELECTOR, {
      async provideHover(document, position, token) {
        const client = isServed(document) ? await server.client() : undefined;
        const question: Question = [client, document, position, token];
        const found = await ask<Hover>("Hover", question, HOVER_PATIENCE_MS);
        const contents = found.flatMap((hover) => hover.contents.map(untrusted));
        return contents.length ? new Hover(contents) : undefined;
      },
    }),
    languages.registerReferenceProvider(SELECTOR, {
      async provideReferences(document, position, _context, token) {
        const client = isServed(document) ? await server.client() : undefined;
        return ask<Location>("Reference", [client, document, position, token]);
      },
    }),
  );
}

export async function definitionsInSource(...question: Question): Promise<LocationLink[]> {
  const found = await ask<Location | LocationLink>("Definition", question);
  return found.map((place) =>
    "uri" in place
      ? { targetUri: place.uri, targetRange: place.range }
      : { ...place, originSelectionRange: undefined },
  );
}

/** A copy with no command links and no HTML, whatever the original was allowed. */
function untrusted(content: MarkdownString | string | { language: string; value: string }): MarkdownString {
  if (typeof content === "string") {
    return new MarkdownString(content);
  }
  if ("language" in content) {
    return new MarkdownString().appendCodeblock(content.value, content.language);
  }
  return new MarkdownString(content.value, content.supportThemeIcons);
}

/** Empty if the other server fails or is too slow, so that our own answer still counts. */
function ask<T>(provider: string, question: Question, patience = PATIENCE_MS): Promise<T[]> {
  const answer = askSource<T>(`vscode.execute${provider}Provider`, question);
  return Promise.race([answer.catch(() => []), sleep(patience, [])]);
}

async function askSource<T>(command: string, question: Question): Promise<T[]> {
  const source = await openSource(question);
  if (!source) {
    return [];
  }
  const [{ uri, languageId }, position] = source;
  const ready = readyAt.get(languageId) ?? Date.now() + ACTIVATION_MS;
  readyAt.set(languageId, ready);
  const [, , , token] = question;
  while (!token.isCancellationRequested) {
    const found = await commands.executeCommand<T[]>(command, uri, position);
    if (found.length || Date.now() > ready) {
      return found;
    }
    await sleep(RETRY_MS);
  }
  return [];
}

async function openSource(question: Question): Promise<[TextDocument, Position] | undefined> {
  const [client, document, { line, character }] = question;
  if (!client || !workspace.isTrusted || !workspace.getConfiguration("hunkwise").get("forwarding")) {
    return undefined;
  }
  const found = (await client.sendRequest(ExecuteCommandRequest.type, {
    command: "hunkwise.sourcePosition",
    arguments: [{ uri: document.uri.toString(), position: { line, character } }],
  })) as Commands["sourcePosition"][1];
  // The user's trust covers only the workspace's own folders.
  if (!found || !workspace.getWorkspaceFolder(Uri.parse(found.uri))) {
    return undefined;
  }
  const source = await workspace.openTextDocument(Uri.parse(found.uri));
  const position = new Position(found.position.line, found.position.character);
  // A document can lag behind its file.
  const isSame = document.lineAt(line).text.endsWith(source.lineAt(position.line).text);
  return isSame && !isServed(source) ? [source, position] : undefined;
}
