<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="com.example">
    <uses-sdk android:minSdkVersion="24" android:targetSdkVersion="34" />
    <application>
        <activity android:name=".Main" />
        <activity android:name=".Main$Hidden" />
        <service android:name=".Main$Task" />
        <receiver android:name=".Disabled" android:enabled="false" />
    </application>
</manifest>
