<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="com.example.app">
    <uses-sdk android:minSdkVersion="@integer/min_sdk" android:targetSdkVersion="30"/>
    <application android:name=".App" android:backupAgent="@string/agent" android:hasCode="@bool/alias">
        <service android:name=".Jobs" android:enabled="@bool/from_23"/>
        <uses-library android:name="com.example.maps" android:required="false"/>
    </application>
</manifest>
