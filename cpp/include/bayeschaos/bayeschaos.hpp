// Everything public.
#pragma once

#include "bayeschaos/calibrate.hpp"
#include "bayeschaos/derive.hpp"
#include "bayeschaos/description.hpp"
#include "bayeschaos/distribution.hpp"
#include "bayeschaos/fit.hpp"
#include "bayeschaos/insights.hpp"
#include "bayeschaos/limits.hpp"
#include "bayeschaos/quadrature.hpp"
#include "bayeschaos/storage.hpp"
#include "bayeschaos/suggest.hpp"
