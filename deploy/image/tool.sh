# Chooses the program that builds and runs the image: Docker where an engine answers, or else buildah.
if docker info >/dev/null 2>&1; then
  tool=docker
elif command -v buildah >/dev/null; then
  tool=buildah
  # These need no engine and no support from the kernel.
  export STORAGE_DRIVER="${STORAGE_DRIVER:-vfs}" BUILDAH_ISOLATION="${BUILDAH_ISOLATION:-chroot}"
else
  echo "The image needs a Docker engine, or buildah and debootstrap." >&2
  exit 1
fi
