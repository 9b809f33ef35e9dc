// All kernels, as one module.
#include "adm/adm.cuh"
#include "cambi/cambi.cuh"
#include "cambi/cvalues.cuh"
#include "cambi/topk.cuh"
#include "moment/moment.cuh"
#include "motion/motion.cuh"
#include "psnr/psnr.cuh"
#include "sample/sample.cuh"
#include "speed/speed.cuh"
#include "ssim/ssim.cuh"
#include "thumbnail/thumbnail.cuh"
#include "vif/vif.cuh"

// These come last, since their macros have common names.
#include "portable.cuh"

namespace ansnr {
#include "ansnr/ansnr.kernel"
}
KERNEL(ansnr_rows, ansnr::Params, 4, ansnr::run)

namespace ciede {
#include "ciede/ciede.kernel"
}
KERNEL(ciede_sum, ciede::Params, 2, ciede::run)

namespace convert_copying {
#include "convert/copy.kernel"
}
KERNEL(convert_copy, convert_copying::Params, 4, convert_copying::run)

namespace convert_scaling {
#include "convert/scale.kernel"
}
KERNEL(convert_scale, convert_scaling::Params, 4, convert_scaling::run)

namespace float_adm_approximation {
#include "floatadm/approximate.kernel"
}
KERNEL(float_adm_approximate, float_adm_approximation::Params, 4, float_adm_approximation::run)

namespace float_adm {
#include "floatadm/measure.kernel"
}
KERNEL(float_adm_rows, float_adm::Params, 4, float_adm::run)

namespace float_motion {
#include "floatmotion/floatmotion.kernel"
}
KERNEL(float_motion_rows, float_motion::Params, 4, float_motion::run)

namespace float_vif_halving {
#include "floatvif/halve.kernel"
}
KERNEL(float_vif_halve, float_vif_halving::Params, 4, float_vif_halving::run)

namespace float_vif {
#include "floatvif/measure.kernel"
}
KERNEL(float_vif_rows, float_vif::Params, 4, float_vif::run)

namespace ictcp_mixing {
#include "ictcp/mix.kernel"
}
KERNEL(ictcp_mix, ictcp_mixing::Params, 4, ictcp_mixing::run)

namespace ictcp_fitting {
#include "ictcp/fit.kernel"
}
KERNEL(ictcp_fit, ictcp_fitting::Params, 4, ictcp_fitting::run)

namespace psnr_hvs {
#include "psnrhvs/psnrhvs.kernel"
}
KERNEL(psnr_hvs_sum, psnr_hvs::Params, 1, psnr_hvs::run)

namespace sample_adding {
#include "sample/addrows.kernel"
}
KERNEL(sample_add_rows, sample_adding::Params, 4, sample_adding::run)

namespace ssim_halving {
#include "ssim/halve.kernel"
}
KERNEL(ssim_halve, ssim_halving::Params, 4, ssim_halving::run)

namespace ssimulacra2_conversion {
#include "ssimulacra2/picture.kernel"
}
KERNEL(ssimulacra2_picture, ssimulacra2_conversion::Params, 3, ssimulacra2_conversion::run)

namespace ssimulacra2_along_rows {
#include "ssimulacra2/rows.kernel"
}
KERNEL(ssimulacra2_rows, ssimulacra2_along_rows::Params, 2, ssimulacra2_along_rows::run)

namespace ssimulacra2_down_columns {
#include "ssimulacra2/columns.kernel"
}
KERNEL(ssimulacra2_columns, ssimulacra2_down_columns::Params, 1, ssimulacra2_down_columns::run)

namespace xpsnr {
#include "xpsnr/xpsnr.kernel"
}
KERNEL(xpsnr_sums, xpsnr::Params, 4, xpsnr::run)
