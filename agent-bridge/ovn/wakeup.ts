/** Lets a loop sleep until it has work. A call that finds it awake is kept for its next sleep. */
export class Wakeup {
  #isDue = false;
  #resume: (() => void) | undefined;

  wake(): void {
    this.#isDue = true;
    this.#resume?.();
  }

  async sleep(atMostMs?: number): Promise<void> {
    if (!this.#isDue) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#resume = resolve;
        if (atMostMs !== undefined) timer = setTimeout(resolve, atMostMs);
      });
      clearTimeout(timer);
    }
    this.#isDue = false;
  }
}
