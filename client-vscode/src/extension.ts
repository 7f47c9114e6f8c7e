import { type ExtensionContext, TabInputText, TabInputTextDiff, window, workspace } from "vscode";

import { registerCommands } from "./commands";
import { isServed } from "./documents";
import { decorate } from "./editor/decorations";
import { detectLanguages } from "./editor/detection";
import { VIEW_SCHEME } from "./protocol";
import { showProgress } from "./review/progress";
import { Review } from "./review/review";
import { showTree } from "./review/tree";
import { Server } from "./server";

let running: Server | undefined;

function hasViewTab(): boolean {
  return window.tabGroups.all.some(({ tabs }) =>
    tabs.some(
      ({ input }) =>
        (input instanceof TabInputText && input.uri.scheme === VIEW_SCHEME) ||
        (input instanceof TabInputTextDiff && input.modified.scheme === VIEW_SCHEME),
    ),
  );
}

/** Plain text activates the extension too, so the server waits for a document that needs it. */
export async function activate(context: ExtensionContext): Promise<void> {
  const server = (running = new Server(context.asAbsolutePath("dist/server")));
  const review = new Review(server);
  context.subscriptions.push(
    review,
    detectLanguages(),
    decorate(server),
    showTree(server, review),
    showProgress(review),
    registerCommands(server, review),
    workspace.onDidOpenTextDocument((document) => isServed(document) && server.client()),
  );
  if (hasViewTab()) {
    await server.client(); // VS Code asks for a restored tab's text as soon as this returns.
  } else if (workspace.textDocuments.some(isServed)) {
    void server.client();
  }
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
