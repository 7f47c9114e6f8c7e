// Code actions that are an edit and then a command. VS Code forgets an action's command when the
// findings change, which the edit itself can cause. So one command of ours does both.

import {
  CodeAction,
  type Command,
  commands,
  type Disposable,
  workspace,
  type WorkspaceEdit,
} from "vscode";

const EDIT_THEN_RUN = "hunkwise.action.editThenRun";

export function inOneStep(action: CodeAction | Command): CodeAction | Command {
  if (action instanceof CodeAction && action.edit && action.command) {
    const { edit, command, title } = action;
    action.command = { title, command: EDIT_THEN_RUN, arguments: [edit, command] };
    delete action.edit;
  }
  return action;
}

export function registerActions(): Disposable {
  return commands.registerCommand(EDIT_THEN_RUN, async (edit: WorkspaceEdit, then: Command) => {
    if (!(await workspace.applyEdit(edit, { isRefactoring: true }))) {
      throw new Error("VS Code did not make the edit");
    }
    await commands.executeCommand(then.command, ...((then.arguments ?? []) as unknown[]));
  });
}
