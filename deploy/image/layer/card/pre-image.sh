#!/bin/sh
# pre-image.sh ROOT OUTPUT: lays the card out for genimage, and tells ROOT how to mount it.
set -eu
root=${1:?} output=$2
disk=$(od -An -N4 -tx4 /dev/urandom | tr -d ' ')

cat >"$root/etc/fstab" <<END
PARTUUID=$disk-02  /               ext4   ro,noatime                   0 0
PARTUUID=$disk-01  /boot/firmware  vfat   ro,noatime                   0 2
PARTUUID=$disk-03  /var            ext4   rw,noatime,nosuid,nodev      0 2
/var/home             /home           none   bind                         0 0
tmpfs                 /tmp            tmpfs  nosuid,nodev,mode=1777       0 0
END
sed -i -E "s/root=[^ ]+( ro\b)?/root=PARTUUID=$disk-02 ro/" "$root"/boot/firmware/cmdline.txt*
# Empty, not missing: systemd then mounts one from memory over it.
: >"$root/etc/machine-id"

# Under the name genimage.cfg, rpi-image-gen would want a map for its factory provisioning.
cat >"$output/genimage-card.cfg" <<END
image ${IGconf_image_name:?}.img {
    hdimage {
        align = 8M
        disk-signature = 0x$disk
    }
    partition boot {
        image = boot.vfat
        partition-type = 0xC
        bootable = true
    }
    partition root {
        image = root.ext4
        partition-type = 0x83
    }
    partition state {
        image = state.ext4
        partition-type = 0x83
    }
}
image boot.vfat {
    mountpoint = "/boot/firmware"
    size = 256M
    vfat {
        label = "BOOT"
        extraargs = "-F 32"
    }
}
image root.ext4 {
    mountpoint = "/"
    size = 130%
    ext4 {
        label = "ROOT"
        use-mke2fs = true
    }
}
image state.ext4 {
    mountpoint = "/var"
    size = 1G
    ext4 {
        label = "STATE"
        use-mke2fs = true
    }
}
END
