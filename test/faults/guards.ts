/** Guards that a run can do without, to show that it then fails. Each is an edit of the built files. */
export const GUARDS = {};
