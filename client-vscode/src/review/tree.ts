// The Changed files view.

import { Disposable, EventEmitter, TreeItemCheckboxState, window } from "vscode";

import type { Server } from "../server";
import { showError } from "../text";
import { type Item, itemsOf } from "./items";
import { leftOut } from "./labels";
import type { Review } from "./review";

const VIEW = "hunkwise.changedFiles";

export function showTree(server: Server, review: Review): Disposable {
  const changed = new EventEmitter<undefined>();
  const view = window.createTreeView<Item>(VIEW, {
    manageCheckboxStateManually: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (item) => item,
      getChildren: (item) => item?.children ?? (review.overview ? itemsOf(review.overview) : []),
    },
  });

  async function mark(items: readonly [Item, TreeItemCheckboxState][]): Promise<void> {
    for (const [item, state] of items) {
      const viewed = state === TreeItemCheckboxState.Checked;
      const target = item.group ?? item.place;
      if (target) {
        await server.execute("markViewed", { ...target, viewed });
      }
    }
  }

  return Disposable.from(
    view,
    review.onDidChange(() => {
      view.description = review.overview?.title;
      view.message = review.overview && leftOut(review.overview);
      changed.fire(undefined);
    }),
    view.onDidChangeCheckboxState(async ({ items }) => {
      await window.withProgress({ location: { viewId: VIEW } }, () => mark(items).catch(showError));
      await review.refresh(); // Puts a box back if its mark was refused.
    }),
  );
}
