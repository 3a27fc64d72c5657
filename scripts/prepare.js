// What npm runs after an install in a clone, and before it packs one.
// For `npm install --global git+URL`, npm treats its own clone as global too, and so installs no build tool.
if (process.env.npm_config_global === "true" && process.env._PACOTE_NO_PREPARE_) {
  console.error(
    "npm cannot build a global install straight from git. Run `npm pack git+URL`, then `npm install --global ./rackwire-*.tgz`.",
  );
  process.exit(1);
}
await import("./build.js");
