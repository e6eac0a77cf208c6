<?xml version="1.0" encoding="UTF-8"?>
<model version="6.0.0" name="plant">
  <point name="a" positionX="0" positionY="0" type="PARK_POSITION"/>
  <point name="b" positionX="4500" positionY="0" type="REPORT_POSITION"/>
  <point name="Süd" positionX="4500" positionY="-3000" type="HALT_POSITION"/>
  <path name="ab" sourcePoint="a" destinationPoint="b" maxVelocity="1200" maxReverseVelocity="300" locked="false"/>
  <path name="bs" sourcePoint="b" destinationPoint="Süd" maxVelocity="1000" maxReverseVelocity="0" locked="false"/>
  <path name="sa" sourcePoint="Süd" destinationPoint="a" maxVelocity="1000" maxReverseVelocity="0" locked="true"/>
  <location name="oven" locked="false"><link point="Süd"/></location>
  <block name="neck" type="SINGLE_VEHICLE_ONLY"><member name="ab"/></block>
</model>
