// Asks how a review is to be written out. The server writes and opens it, and sends nothing.

import { type QuickPickItem, window } from "vscode";

import type { Decision, Export, Format } from "../protocol";

const FORMATS: (QuickPickItem & { format: Format })[] = [
  { format: "markdown", label: "Markdown", description: "for a pull request" },
  { format: "mail", label: "Mail replies", description: "one for each patch, for git send-email" },
  { format: "github", label: "GitHub review", description: "JSON, for gh api --input" },
];
/** A hasty Enter approves nothing. */
const DECISIONS: (QuickPickItem & { decision: Decision })[] = [
  { decision: "comment", label: "Comment" },
  { decision: "approve", label: "Approve" },
  { decision: "request-changes", label: "Request changes" },
];

/** Undefined if the user backs out. */
export async function askForExport(): Promise<Export | undefined> {
  const title = (step: number) => `Export Review (${step}/3)`;
  const form = await window.showQuickPick(FORMATS, { title: title(1), placeHolder: "The format" });
  const verdict =
    form && (await window.showQuickPick(DECISIONS, { title: title(2), placeHolder: "Your decision" }));
  if (!form || !verdict) {
    return undefined;
  }
  const message = await window.showInputBox({
    title: title(3),
    prompt: "A message to open the review with, or none",
    ignoreFocusOut: true,
  });
  return message === undefined
    ? undefined
    : { format: form.format, decision: verdict.decision, message: message.trim() || undefined };
}
