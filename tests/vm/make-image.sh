#!/usr/bin/env bash
# As root: make-image.sh CACHED_ROOT.tar FOLDER PACKAGE UPGRADE. Leaves vmlinuz, initrd.img and disk.img in FOLDER.
set -euo pipefail
cached_root=$1 folder=$2 package=$3 upgrade=$4
here=$(dirname "$0")

# The package's dependencies are in the image, since the guest has no network. The package itself is not installed.
dependencies=$(dpkg-deb --field "$package" Depends | sed -E 's/ *\([^)]*\)//g; s/ *\|[^,]*//g; s/ //g')
wanted=linux-image-amd64,systemd-sysv,udev,dbus,polkitd,pocl-opencl-icd,sqlite3,jq,curl,iproute2,mosquitto,mosquitto-clients,$dependencies
if [ "$(cat "$cached_root.packages" 2>/dev/null)" != "$wanted" ]; then
  # shellcheck source=/dev/null
  mmdebstrap --quiet --variant=apt --include="$wanted" "$(source /etc/os-release && echo "$VERSION_CODENAME")" "$cached_root"
  echo "$wanted" >"$cached_root.packages"
fi

root=$folder/root
mkdir "$root"
tar -C "$root" -xf "$cached_root"
cp "$package" "$root/root/package.deb"
cp "$upgrade" "$root/root/upgrade.deb"
install "$here/guest.sh" "$root/root/guest.sh"
echo rig >"$root/etc/hostname"
echo '127.0.0.1 localhost rig' >"$root/etc/hosts"
cat >"$root/etc/systemd/system/guest.service" <<'UNIT'
[Unit]
After=multi-user.target
[Service]
ExecStart=/root/guest.sh
StandardOutput=tty
TTYPath=/dev/ttyS1
UNIT
mkdir -p "$root/etc/systemd/system/graphical.target.wants"
ln -s ../guest.service "$root/etc/systemd/system/graphical.target.wants/"

cp "$root"/boot/vmlinuz-* "$folder/vmlinuz"
cp "$root"/boot/initrd.img-* "$folder/initrd.img"
mke2fs -q -t ext4 -d "$root" "$folder/disk.img" 5G
rm -rf "$root"
