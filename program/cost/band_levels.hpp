#pragma once

#include "program/cost/level_time.hpp"
#include "program/program.hpp"

namespace ledge {

/// What the levels do in one of the equal bands that `band` stands for. The arguments must outlive it.
struct BandLevels {
  BandLevels(const Program& program, const Step& step, const Band& band, const Hardware& hardware)
      : traffic(band.nest, program.levels_of(step), step.array, step.uses, hardware) {
    LinkElements link;
    for (const Transfer& transfer : program.transfers_of(band)) link.add(transfer, 1 / real(band.count));
    traffic.set_link(link);
    time = level_time(traffic, hardware);
  }

  LevelTraffic traffic;
  LevelTime time;
};

}  // namespace ledge
