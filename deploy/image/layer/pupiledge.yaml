# METABEGIN
# X-Env-Layer-Name: pupiledge
# X-Env-Layer-Category: app
# X-Env-Layer-Desc: The pupil tracker, put in by its own installer.
# X-Env-Layer-Version: 0.1.0
# X-Env-Layer-Requires: rpi-boot-firmware,openssh-server,ca-certificates
# X-Env-Layer-RequiresProvider: systemd
# METAEND
---
mmdebstrap:
  packages:
    - avahi-daemon
    - python3-picamera2
    - python3-venv
  customize-hooks:
    - |-
      set -eu
      case $IGconf_device_class in
        zero2w) cpu=cortex-a53 ;;
        pi4 | cm4) cpu=cortex-a72 ;;
        pi5 | cm5) cpu=cortex-a76 ;;
        *) echo "pupiledge does not support $IGconf_device_class" >&2; exit 1 ;;
      esac
      "$SRCROOT/customize" "$1" "$IGconf_device_user1" $cpu
