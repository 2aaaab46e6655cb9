#!/bin/sh
echo 5.2.0
