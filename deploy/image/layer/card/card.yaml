# METABEGIN
# X-Env-Layer-Name: pupiledge-card
# X-Env-Layer-Category: image
# X-Env-Layer-Desc: A boot partition that any computer can write, a read-only root,
#  and /var on a state partition. Unlike image-rota, it also suits the Zero 2 W.
# X-Env-Layer-Version: 0.1.0
# X-Env-Layer-Requires: image-base
# X-Env-Layer-Provides: image
#
# X-Env-VarPrefix: image
#
# X-Env-Var-assetdir: ${DIRECTORY}
# X-Env-Var-assetdir-Desc: Where pre-image.sh is
# X-Env-Var-assetdir-Required: n
# X-Env-Var-assetdir-Valid: dir
# X-Env-Var-assetdir-Set: y
#
# X-Env-Var-rootfs_type: ext4
# X-Env-Var-rootfs_type-Desc: The root's filesystem
# X-Env-Var-rootfs_type-Required: n
# X-Env-Var-rootfs_type-Valid: keywords:ext4
# X-Env-Var-rootfs_type-Set: y
# METAEND
---
mmdebstrap:
  packages:
    - dosfstools
    - e2fsprogs
    - initramfs-tools
