/** The real agent's errors, by class name: the status, and the fixed half of the message. */
const ERRORS = {
  InvalidContentError: [400, "Invalid request body"],
  InvalidCommandError: [400, "Invalid command"],
  InvalidCommandParamsError: [400, "Invalid command parameters"],
  RequestedObjectNotFoundError: [404, "Not found"],
  DeviceNotFound: [404, "Error finding the disk or partition device to deploy the image onto"],
  AgentIsBusy: [409, "Agent is busy"],
  CommandExecutionError: [500, "Command execution failed"],
  HardwareManagerMethodNotFound: [500, "No HardwareManager found for method"],
  ImageDownloadError: [500, "Error downloading image"],
  ImageChecksumError: [500, "Error verifying image checksum"],
  SoftwareRAIDError: [500, "Error in Software RAID"],
  VersionMismatch: [500, "Hardware managers version mismatch, reload agent with correct version"],
  DeploymentError: [500, "Deploy step failed"],
} as const;

export class AgentError extends Error {
  readonly document: { type: string; code: number; message: string; details: string };

  constructor(type: keyof typeof ERRORS, details: string) {
    const [code, message] = ERRORS[type];
    super(`${message}: ${details}`);
    this.document = { type, code, message, details };
  }
}
