# Installs the outside tools that the checks need into a cache folder, and puts them on the PATH.
# Source it from bash on Debian 12. It needs no root and changes nothing outside the folder, which
# is ACCELKIT_CACHE, or ~/.cache/accelkit.

accelkit_cache=${ACCELKIT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/accelkit}

# install_once NAME PINS: unless the folder NAME already holds PINS, fills it anew by install_NAME.
install_once() {
    local folder=$accelkit_cache/$1 pins=$2
    [ "$(cat "$folder/pins" 2>/dev/null)" = "$pins" ] && return
    echo "Installing into $folder:" $pins
    rm -rf "$folder" && mkdir -p "$folder" &&
        "install_$1" "$folder" "$pins" &&
        echo "$pins" >"$folder/pins"
}

install_python() {
    python3 -m venv "$1" && "$1/bin/pip" install --quiet --requirement <(echo "$2")
}

# Unpacks Debian packages, and whichever of their dependencies this machine lacks.
install_vulkan() (
    set -f
    cd "$1" && mkdir -p apt/lists/partial apt/archives/partial || return
    local apt=(apt-get -qq -o "Dir::State::Lists=$1/apt/lists" -o "Dir::Cache=$1/apt"
        -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)"
        -o APT::Update::Error-Mode=any)
    "${apt[@]}" update &&
        "${apt[@]}" install --download-only --reinstall --no-install-recommends $2 &&
        find apt/archives -name '*.deb' -print0 | xargs -0 -I{} dpkg --extract {} . &&
        sed "s|\"/usr/|\"$1/usr/|" "usr/share/vulkan/icd.d/lvp_icd.$(uname -m).json" >lavapipe.json &&
        rm -r apt
)

install_once python "$(cat "$(dirname "${BASH_SOURCE[0]}")/requirements.txt")" || return
# The upstream versions are pinned. Debian keeps only its newest revision of each.
install_once vulkan "mesa-vulkan-drivers=22.3.6-* vulkan-tools=1.3.239.* libvulkan1=1.3.239.*" || return

export PATH=$accelkit_cache/python/bin:$accelkit_cache/vulkan/usr/bin:$PATH
export LD_LIBRARY_PATH=$accelkit_cache/vulkan/usr/lib/$(uname -m)-linux-gnu${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export VK_ICD_FILENAMES=$accelkit_cache/vulkan/lavapipe.json
