export const loggingSettings = {};
