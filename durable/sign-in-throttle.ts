/**
 * One object for each source address. It is on itty-durable, which persists loosely and shows an alarm only
 * default values. That is harmless here: a lost ledger costs a few more guesses, and the alarm only erases.
 */
import { createDurable } from "itty-durable";
import {
  type Admission,
  admit,
  emptyLedger,
  type Guess,
  noteFailure,
  noteSuccess,
  usefulForMs,
  withdraw,
} from "../src/identity/sign-in/ledger.ts";

export class SignInThrottle extends createDurable() {
  ledger = emptyLedger();

  async admit(guess: Guess): Promise<Admission> {
    const admission = admit(this.ledger, guess, Date.now());
    if (admission.record) await this.keep();
    return admission;
  }

  async failed(guess: Guess): Promise<boolean> {
    const record = noteFailure(this.ledger, guess, Date.now());
    await this.keep();
    return record;
  }

  async succeeded(guess: Guess): Promise<boolean> {
    const others = this.ledger.guesses.length > 1;
    withdraw(this.ledger, guess);
    const first = noteSuccess(this.ledger, guess, Date.now());
    // Another's failure may have stored this guess while it was being checked.
    if (first || others) await this.keep();
    return first;
  }

  /** The guess could not be checked. */
  async abandoned(guess: Guess): Promise<void> {
    withdraw(this.ledger, guess);
  }

  async alarm(): Promise<void> {
    this.ledger = emptyLedger();
    await this.destroy();
  }

  /** An idle object leaves memory within seconds, which must not hand out fresh guesses. */
  async keep(): Promise<void> {
    await this.persist();
    await this.setAlarm(Date.now() + usefulForMs(this.ledger));
  }
}
