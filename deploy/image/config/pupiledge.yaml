# rpi-image-gen build -S deploy/image -c pupiledge.yaml -- IGconf_device_layer=rpi4
device:
  layer: rpi5
  hostname: pupiledge
  # The account has no password, so its only way in is a key from the boot partition.
  user1: pi
  user1sudo: nopasswd

image:
  layer: pupiledge-card
  name: pupiledge

ssh:
  pubkey_only: y

layer:
  base: trixie-minbase
  app: pupiledge
