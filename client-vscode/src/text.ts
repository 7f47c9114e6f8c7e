// Text from a document stays text wherever VS Code would read markup in it.

import { window } from "vscode";

/** In a picker, `$(name)` would be an icon. */
export function withoutIcons(text: string): string {
  return text.replace(/\$\([a-z0-9-]+(?:~[a-z]+)?\)/gi, "\\$&");
}

/** In a notification or a view's message, `[text](command:…)` would be a link. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

export function asNotice(error: unknown): string {
  return `Hunkwise: ${withoutLinks(error instanceof Error ? error.message : String(error))}`;
}

export function showError(error: unknown): void {
  void window.showErrorMessage(asNotice(error));
}
