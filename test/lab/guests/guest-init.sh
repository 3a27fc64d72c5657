#!/bin/busybox sh
# The installed guest's /init: takes a lease, and offers a shell on TCP port 23 and on the serial port.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
button=$(basename /sys/bus/acpi/devices/LNXPWRBN:00/input/*/event*)
(head -c 24 "/dev/input/$button" >/dev/null && echo button >/last-stop && sync && poweroff -f) &
printf '#!/bin/sh\n[ "$1" != bound ] || ip address add "$ip/$mask" dev "$interface"\n' >/lease
chmod +x /lease
ip link set eth0 up
udhcpc -q -n -t 60 -T 1 -i eth0 -s /lease
nc -ll -p 23 -e sh -c 'read -r line; sh -c "$line" 2>&1' &
exec setsid cttyhack sh
