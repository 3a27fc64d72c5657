/** Where a deployment lives. One setting places the database, the bucket, the Worker and every object. */
import * as v from "valibot";

/** A Worker is placed by naming a cloud's region, near which Cloudflare then runs it. */
const WORKER_REGIONS = {
  weur: "aws:eu-west-3",
  eeur: "gcp:europe-central2",
  enam: "aws:us-east-1",
  wnam: "aws:us-west-1",
  apac: "aws:ap-southeast-1",
  oc: "aws:ap-southeast-2",
  eu: "aws:eu-central-1",
  fedramp: "aws:us-east-1",
};

/** Those that D1, R2 and Durable Objects all have. */
export const LOCATIONS = ["weur", "eeur", "enam", "wnam", "apac", "oc"] as const;
export const JURISDICTIONS = ["eu", "fedramp"] as const;

const variablesSchema = v.object({
  RACKWIRE_LOCATION: v.optional(v.picklist(LOCATIONS)),
  RACKWIRE_JURISDICTION: v.optional(v.picklist(JURISDICTIONS)),
});

export interface Place {
  location?: (typeof LOCATIONS)[number] | undefined;
  jurisdiction?: (typeof JURISDICTIONS)[number] | undefined;
}

export function placeIn(variables: unknown): Place {
  const parsed = v.safeParse(variablesSchema, variables);
  if (!parsed.success)
    throw new Error(`The deployment is in a place that this Rackwire lacks: ${v.summarize(parsed.issues)}`);
  return { location: parsed.output.RACKWIRE_LOCATION, jurisdiction: parsed.output.RACKWIRE_JURISDICTION };
}

export const variablesOf = ({ location, jurisdiction }: Place): v.InferInput<typeof variablesSchema> => ({
  RACKWIRE_LOCATION: location,
  RACKWIRE_JURISDICTION: jurisdiction,
});

export const isChosen = ({ location, jurisdiction }: Place): boolean => Boolean(location ?? jurisdiction);

export function workerPlacement({ location, jurisdiction }: Place) {
  const name = jurisdiction ?? location;
  return name && { region: WORKER_REGIONS[name] };
}

/** Both wrangler and `rackwire deploy` spell it so. */
export function flagsOf({ location, jurisdiction }: Place): string[] {
  if (jurisdiction) return ["--jurisdiction", jurisdiction];
  return location ? ["--location", location] : [];
}

export const describePlace = (place: Place): string => flagsOf(place).join(" ") || "no location";
