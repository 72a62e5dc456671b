// The parts of OpenClaw's SDK that the slot needs. Only OpenClaw can resolve these names, so they load on first use.

export const coreSdk = () => import("openclaw/plugin-sdk/memory-core-host-runtime-core");

export const hostSdk = () => import("openclaw/plugin-sdk/memory-host-core");
