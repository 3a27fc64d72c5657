/** The operator's own certificate, for the HTTPS port. */
import { createPrivateKey, X509Certificate } from "node:crypto";
import { createSecureContext } from "node:tls";
import { messageOf } from "../../agent-bridge/error-text.ts";
import { readOperatorFile } from "../operator-file.ts";
import type { Certificate } from "./tls-front.ts";

export interface CertificateFiles {
  cert: string;
  key: string;
}

function readPem<Parsed>(path: string, what: string, parse: (pem: string) => Parsed) {
  return readOperatorFile(path, (pem) => {
    try {
      return { pem, parsed: parse(pem) };
    } catch {
      throw new Error(`must hold ${what}, in PEM form`);
    }
  });
}

export function readCertificate(files: CertificateFiles): Certificate {
  const cert = readPem(files.cert, "a certificate, then its chain", (pem) => new X509Certificate(pem));
  const key = readPem(files.key, "a private key with no passphrase", createPrivateKey);
  if (!cert.parsed.checkPrivateKey(key.parsed))
    throw new Error(`${files.key}: is not the key of the first certificate in ${files.cert}`);
  if (Date.parse(cert.parsed.validTo) < Date.now())
    console.error(`${files.cert} expired on ${cert.parsed.validTo}. Renew it, and send Rackwire SIGHUP.`);
  const certificate = { cert: cert.pem, key: key.pem };
  try {
    createSecureContext(certificate);
  } catch (error) {
    throw new Error(`${files.cert}: cannot be used for TLS: ${messageOf(error)}`);
  }
  return certificate;
}
