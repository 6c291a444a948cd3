// Everything public.
#pragma once

#include "bayeschaos/fit.hpp"
