import type { Disposable } from "vscode";

/** Runs its work once, a little after the first of a burst of requests. */
export class Timer implements Disposable {
  private waiting?: NodeJS.Timeout;

  constructor(
    private readonly milliseconds: number,
    private readonly work: () => unknown,
  ) {}

  readonly request = (): void => {
    this.waiting ??= setTimeout(() => {
      this.waiting = undefined;
      this.work();
    }, this.milliseconds);
  };

  dispose(): void {
    clearTimeout(this.waiting);
  }
}
