import { type ExtensionContext, workspace } from "vscode";

import { registerCommands } from "./commands";
import { isServed } from "./documents";
import { registerActions } from "./editor/actions";
import { decorate } from "./editor/decorations";
import { detectLanguages } from "./editor/detection";
import { forwardToSource } from "./editor/forwarding";
import { Notes } from "./review/notes";
import { showProgress } from "./review/progress";
import { Review } from "./review/review";
import { showTree } from "./review/tree";
import { Server } from "./server";
import { provideViews } from "./views";

let running: Server | undefined;

/** Plain text activates the extension too, so the server waits for a document that needs it. */
export function activate(context: ExtensionContext): void {
  const server = (running = new Server(context.asAbsolutePath("dist/server")));
  const review = new Review(server);
  const notes = new Notes(server, review);
  context.subscriptions.push(
    review,
    notes,
    provideViews(server),
    detectLanguages(),
    decorate(server),
    forwardToSource(server),
    showTree(server, review),
    showProgress(review),
    registerActions(),
    registerCommands(server, review, notes),
    workspace.onDidOpenTextDocument((document) => isServed(document) && server.client()),
  );
  if (workspace.textDocuments.some(isServed)) {
    void server.client();
  }
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
