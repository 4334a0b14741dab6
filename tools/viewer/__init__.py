"""The browser page for aiming, focusing and calibrating a device, and the server behind it."""
