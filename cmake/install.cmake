if(NOT LAUNCHBENCH_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/launchbench)

# Each part has a file of its own, so that klaunch's users need nothing that the harness does.
function(launchbench_install part headers)
  install(TARGETS ${ARGN} EXPORT ${part} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${part} NAMESPACE launchbench:: DESTINATION ${package_folder})
  install(DIRECTORY ${headers}/ TYPE INCLUDE)
endfunction()

launchbench_install(klaunch lib/include klaunch)
if(LAUNCHBENCH_BUILD_BENCH)
  launchbench_install(bench bench/user/include launchbench_bench launchbench_harness)
endif()

configure_file(cmake/launchbench-config.cmake.in launchbench-config.cmake @ONLY)
write_basic_package_version_file(launchbench-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/launchbench-config.cmake
  ${PROJECT_BINARY_DIR}/launchbench-config-version.cmake
  DESTINATION ${package_folder})
