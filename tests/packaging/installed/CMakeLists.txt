cmake_minimum_required(VERSION 3.25)
project(billing CXX)

find_package(mini_broker 0.1 REQUIRED)

include(../programs.cmake)
