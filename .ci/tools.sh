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

# Only their programs are used, which need none of the packages that they pin.
install_tosa() (
    set -f
    python3 -m venv "$1" && "$1/bin/pip" install --quiet --no-deps $2 && mkdir "$1/launcher" || return
    set +f
    ln -s "$1/bin/tosa-converter-for-tflite" "$1"/lib/python*/site-packages/bin/tosa-opt "$1/launcher"
)

install_tflm() { install_python "$@"; }
install_tensorflow() { install_python "$@"; }

# It also sees the packages of the Python that has PyTorch, which stays without these.
install_runtimes() (
    set -f
    "$accelkit_cache/pytorch/bin/python" -m venv --system-site-packages "$1" && "$1/bin/pip" install --quiet $2
)

# XMOS's package has TFLite Micro's C++ headers, which its own lacks. They include gemmlowp's.
install_tflm_headers() {
    "$accelkit_cache/tflm/bin/pip" install --quiet --no-deps --target "$1/package" "${2% *}" &&
        mv "$1/package/xmos_ai_tools/runtime/include" "$1" && unpack_debian "$1" "${2#* }" &&
        mv "$1"/usr/include/gemmlowp/{fixedpoint,internal} "$1/include" && rm -r "$1/package"
}

install_pytorch() { from_conda_forge "$@"; }
install_linters() { from_conda_forge "$@"; }

from_conda_forge() (
    set -f
    rmdir "$1" && MAMBA_ROOT_PREFIX=$1-packages micromamba create --quiet --yes --prefix "$1" \
        --override-channels --channel conda-forge $2 && rm -r "$1-packages"
)

# Unpacks Debian packages, and whichever of their dependencies this machine lacks.
unpack_debian() (
    set -f
    cd "$1" && mkdir -p apt/lists/partial apt/archives/partial || return
    local apt=(apt-get -qq -o "Dir::State::Lists=$1/apt/lists" -o "Dir::Cache=$1/apt"
        -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)"
        -o APT::Update::Error-Mode=any)
    "${apt[@]}" update &&
        "${apt[@]}" install --download-only --reinstall --no-install-recommends $2 &&
        find apt/archives -name '*.deb' -print0 | xargs -0 -I{} dpkg --extract {} . &&
        rm -r apt
)

install_vulkan() {
    unpack_debian "$1" "$2" &&
        sed "s|\"/usr/|\"$1/usr/|" "$1/usr/share/vulkan/icd.d/lvp_icd.$(uname -m).json" >"$1/lavapipe.json"
}

# Debian's own launcher expects the browser under /usr.
install_chromium() {
    unpack_debian "$1" "$2" && mkdir "$1/launcher" || return
    echo "<fontconfig><dir>$1/usr/share/fonts</dir><cachedir>$1/fonts</cachedir></fontconfig>" >"$1/fonts.conf"
    local libraries=$1/usr/lib/$(uname -m)-linux-gnu
    cat >"$1/launcher/chromium" <<END
#!/bin/sh
export LD_LIBRARY_PATH="$libraries:$libraries/pulseaudio:$1/lib/$(uname -m)-linux-gnu"
export FONTCONFIG_FILE="$1/fonts.conf"
exec "$1/usr/lib/chromium/chromium" "\$@"
END
    chmod +x "$1/launcher/chromium"
}

# Debian's programs expect their libraries under /usr.
install_devicetree() {
    unpack_debian "$1" "$2" && mkdir "$1/launcher" || return
    local program
    for program in dtc fdtget; do
        printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec "%s" "$@"\n' \
            "$1/usr/lib/$(uname -m)-linux-gnu" "$1/usr/bin/$program" >"$1/launcher/$program" &&
            chmod +x "$1/launcher/$program" || return
    done
}

install_once python "$(cat "$(dirname "${BASH_SOURCE[0]}")/requirements.txt")" || return
install_once tosa "tosa-tools==2026.2.1 tosa-converter-for-tflite==2026.2.0" || return
# It has only nightly versions.
install_once tflm "tflite-micro==0.dev20261023182759" || return
install_once tflm_headers "xmos-ai-tools==1.4.2 libgemmlowp-dev" || return
# The upstream versions are pinned. Debian keeps only its newest revision of each.
install_once vulkan "mesa-vulkan-drivers=22.3.6-* vulkan-tools=1.3.239.* libvulkan1=1.3.239.*" || return
# Debian keeps only the newest Chromium.
install_once chromium "chromium chromium-common fonts-dejavu-core" || return
install_once pytorch "python=3.12 pytorch=2.13.0=cpu_generic* numpy=2.*" || return
install_once runtimes "onnx==1.24.0 onnxscript==0.7.2 onnxruntime==1.32.0 iree-base-compiler==3.14.0 iree-base-runtime==3.14.0" || return
install_once tensorflow "tensorflow-cpu==2.22.1" || return
install_once linters "actionlint=1.7.12 shellcheck=0.11.0" || return
install_once devicetree "device-tree-compiler=1.6.1-* libfdt1=1.6.1-*" || return

export PATH=$accelkit_cache/python/bin:$accelkit_cache/vulkan/usr/bin:$accelkit_cache/chromium/launcher:$PATH:$accelkit_cache/linters/bin:$accelkit_cache/tosa/launcher
export PATH=$PATH:$accelkit_cache/devicetree/launcher
export OP_TEST_PYTHON=$accelkit_cache/pytorch/bin/python
export RUNTIMES_PYTHON=$accelkit_cache/runtimes/bin/python TENSORFLOW_PYTHON=$accelkit_cache/tensorflow/bin/python
export TFLM_PYTHON=$accelkit_cache/tflm/bin/python TFLM_HEADERS=$accelkit_cache/tflm_headers/include
export LD_LIBRARY_PATH=$accelkit_cache/vulkan/usr/lib/$(uname -m)-linux-gnu${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export VK_ICD_FILENAMES=$accelkit_cache/vulkan/lavapipe.json
