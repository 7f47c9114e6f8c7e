// The Changed files view.

import { isDeepStrictEqual } from "node:util";

import { Disposable, EventEmitter, TreeItemCheckboxState, Uri, window } from "vscode";

import type { Server } from "../server";
import { showError, withoutLinks } from "../text";
import { type Item, itemsOf } from "./items";
import { joined, leftOut } from "./labels";
import type { Overview, Review } from "./review";

const VIEW = "hunkwise.changedFiles";

/** A message, since that wraps, and a lone view has no room for a description. */
function heading(overview: Overview): string {
  const name = Uri.parse(overview.uri).path.split("/").at(-1);
  return withoutLinks(joined(overview.title || name, leftOut(overview)));
}

export function showTree(server: Server, review: Review): Disposable {
  const changed = new EventEmitter<undefined>();
  let drawn: Overview | undefined;
  const view = window.createTreeView<Item>(VIEW, {
    manageCheckboxStateManually: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (item) => item,
      getChildren: (item) => item?.children ?? (drawn ? itemsOf(drawn) : []),
    },
  });

  function draw(): void {
    drawn = review.overview;
    changed.fire(undefined); // First, since VS Code holds back a change that follows another.
    view.message = drawn?.total ? heading(drawn) : undefined;
  }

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
      // VS Code loses a click on a row while it redraws the tree, so that is kept rare.
      if (!isDeepStrictEqual(review.overview, drawn)) {
        draw();
      }
    }),
    view.onDidChangeCheckboxState(async ({ items }) => {
      try {
        await window.withProgress({ location: { viewId: VIEW } }, () => mark(items));
        await review.refresh();
      } catch (error) {
        showError(error);
        draw(); // Puts the box back.
      }
    }),
  );
}
