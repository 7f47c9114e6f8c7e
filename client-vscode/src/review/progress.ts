// The review's progress in the status bar.

import { Disposable, StatusBarAlignment, window } from "vscode";

import type { Review } from "./review";

export function showProgress(review: Review): Disposable {
  const item = window.createStatusBarItem("progress", StatusBarAlignment.Left);
  item.name = "Hunkwise Review";
  item.tooltip = "Show the changed files";
  item.command = "hunkwise.changedFiles.focus";

  return Disposable.from(
    item,
    review.onDidChange(() => {
      if (!review.overview?.total) {
        item.hide();
        return;
      }
      const { viewed, total } = review.overview;
      item.text = `$(${viewed === total ? "pass" : "checklist"}) ${viewed}/${total} viewed`;
      item.show();
    }),
  );
}
